"""One or two models on a whole file that is held in memory, to be searched and filtered."""
