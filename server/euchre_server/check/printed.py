"""Keeps what a bot prints during one check."""

import re
import threading
from collections import deque
from typing import IO

# A stack trace names its error first in some languages, and last in others.
_FIRST_LINES, _LAST_LINES = 15, 25
_LINE_BYTES = 1000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Printed:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._lock = threading.Lock()
        self.clear()
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def clear(self) -> None:
        with self._lock:
            self._first: list[str] = []
            self._last: deque[str] = deque(maxlen=_LAST_LINES)
            self._count = 0

    def finish(self) -> None:
        """Read the rest, once the process has ended."""
        # Bounded, as a process that left the tree may still hold the pipe.
        self._reader.join(1.0)

    def lines(self) -> list[str]:
        with self._lock:
            lost = self._count - len(self._first) - len(self._last)
            return [*self._first, *([f"(and {lost} more)"] if lost else []), *self._last]

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while raw := pipe.readline(_LINE_BYTES):
                line = _COLOUR.sub("", raw.decode(errors="replace")).rstrip().expandtabs(4)
                with self._lock:
                    self._count += 1
                    (self._first if self._count <= _FIRST_LINES else self._last).append(line)
