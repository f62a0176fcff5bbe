"""A user's own module as a classifier: watched as it runs, and probed once to learn its parts."""
