"""Keeps the last that a hosted bot printed, for its owner to read."""

import threading
import time
from collections import deque
from io import BufferedReader
from typing import IO, cast

KEPT_BYTES = 4096


class Printout:
    def __init__(self) -> None:
        self._pieces: deque[tuple[float, bytes]] = deque()
        self._bytes = 0
        self._lock = threading.Lock()
        self._reader: threading.Thread | None = None

    def follow(self, pipe: IO[bytes]) -> None:
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def finish(self, verdict: str) -> None:
        """Once the bot has ended: read the rest, and add the arena's own line."""
        if self._reader:
            self._reader.join(1.0)
        self._keep(f"\n[arena] {verdict}\n".encode())

    def since(self, began: float) -> str:
        """Up to the last KEPT_BYTES of what came since that reading of time.monotonic()."""
        with self._lock:
            data = b"".join(piece for at, piece in self._pieces if at >= began)
        text = data[-KEPT_BYTES:].decode(errors="replace").replace("\0", "\ufffd")
        return f"…{text}" if len(data) > KEPT_BYTES else text

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while piece := cast("BufferedReader", pipe).read1():
                self._keep(piece)

    def _keep(self, piece: bytes) -> None:
        with self._lock:
            self._pieces.append((time.monotonic(), piece))
            self._bytes += len(piece)
            while self._bytes - len(self._pieces[0][1]) > KEPT_BYTES:
                self._bytes -= len(self._pieces.popleft()[1])
