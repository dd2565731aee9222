"""Shows that long work is going on, if standard error is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def counted(items: Iterable[_Item], what: str) -> Iterator[_Item]:
    """Pass the items on, beside a spinner that reads like `1,200 games checked`."""
    if not sys.stderr.isatty():
        yield from items
        return

    from rich.console import Console

    with Console(stderr=True).status(f"0 {what}") as status:
        for count, item in enumerate(items, 1):
            yield item
            status.update(f"{count:,} {what}")
