"""The error that any call to the store may raise."""


class StoreError(Exception):
    """The database could not do what was asked."""
