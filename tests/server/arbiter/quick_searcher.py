"""A house bot that is run as one that searches, but plays as house:expert and loads no Numba.

Files in the folder that SEARCHER_CUES names tell its process what to do.
"""

import os
import time
from pathlib import Path

from euchre_sdk.house import EXPERT, HouseBot


def _cue(name):
    return Path(os.environ["SEARCHER_CUES"], name)


def decide(turn):
    if _cue("broken").exists():
        raise RuntimeError("broken on cue")
    if _cue("die").exists() and turn.hand_number == 2:
        _cue("die").unlink()
        os._exit(1)
    with _cue("pids").open("a") as pids:
        print(os.getpid(), file=pids)
    return EXPERT.decide(turn)


def warm_up():
    _cue("warming").touch()
    while _cue("cold").exists():
        time.sleep(0.01)


SEARCHER = HouseBot("house:searcher", "1", decide, warm_up)
