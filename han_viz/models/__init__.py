"""Classifiers: the one interface, in base.py, and each kind that implements it."""
