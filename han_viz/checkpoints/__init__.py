"""Our one-file checkpoint format, and the models that come with the package."""
