"""The one exception that users meet."""


class HanVizError(Exception):
    """Input that cannot be used. The message gives the cause and the remedy."""
