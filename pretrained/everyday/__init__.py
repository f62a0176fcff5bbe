"""Makes the files that the everyday models learn from. pretrained/README.md has the commands."""
