"""Other people's checkpoints, read without running them and converted to our format."""
