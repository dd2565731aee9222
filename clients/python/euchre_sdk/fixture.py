"""A turn that was saved to a file, in the protobuf JSON form of the protocol's Turn."""

import json
from dataclasses import fields
from os import PathLike
from pathlib import Path

from euchre_arena.v1 import arbiter_pb2
from euchre_engine.view import View
from euchre_sdk.messages import read_turn
from euchre_sdk.position import parse_position, position_text
from euchre_sdk.turn import Turn


def load_turn(path: str | PathLike[str]) -> Turn:
    """Read a turn that `euchre debug --save` wrote. Raises ValueError if it is not one."""
    # Only tests need this, and every bot's start would pay for it.
    from google.protobuf import json_format

    try:
        document = json.loads(Path(path).read_bytes())
        if not isinstance(document, dict):
            raise ValueError("it must be one JSON object")
        turn = read_turn(json_format.ParseDict(document, arbiter_pb2.Turn()))
        # It may have been edited by hand, and a bot must not be tested on a turn that cannot be.
        possible = parse_position(position_text(turn))
    except LookupError:
        why = "a card, a seat or the phase is missing or unknown"
    except (ValueError, RecursionError, json_format.ParseError) as error:
        why = str(error).partition("\n")[0].rstrip(".")
    else:
        odd = [f.name for f in fields(View) if getattr(turn, f.name) != getattr(possible, f.name)]
        if not odd:
            return turn
        why = f"the rest of it does not fit its {' and '.join(odd)}"
    raise ValueError(f"{path} is not a saved turn: {why}")
