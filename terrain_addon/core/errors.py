"""The one error that users see."""


class KarstError(ValueError):
    """Bad input or a refused action. The message names the cause, and nothing was changed."""
