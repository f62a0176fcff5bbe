"""From a labelled file to a checkpoint."""
