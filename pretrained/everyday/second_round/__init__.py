"""A second round for the everyday models: short texts, idioms and rare words."""
