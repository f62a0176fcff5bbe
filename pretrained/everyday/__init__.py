"""Makes the files that the everyday models are trained on. pretrained/README.md has the commands."""
