"""`euchre review`: mark the costly moves."""


def review() -> None:
    """Mark a game's costly moves, or sum a bot's losses over many."""
