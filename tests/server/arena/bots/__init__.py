"""Bots that the tests run as programs."""

from pathlib import Path

FROM_PROTOS = Path(__file__).with_name("from_protos.py")
WITNESS = Path(__file__).with_name("witness.py")
