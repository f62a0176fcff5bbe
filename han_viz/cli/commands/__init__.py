"""One module for each command, with a function `run`. Only the one that is asked for loads."""
