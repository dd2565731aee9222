"""Fuzzes with fresh seeds for a time, or runs one case again: `make fuzz`."""

import argparse
import secrets
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.fuzz.cases import TARGETS, OutOfBounds, command_for, run_case


def fuzz(targets, seconds, scratch):
    """The targets get equal time. Each kind of failure is shown once. Gives how many kinds."""
    spent, cases, accepted, kinds = dict.fromkeys(targets, 0.0), Counter(), Counter(), set()
    while sum(spent.values()) < seconds:
        target, seed, began = min(spent, key=spent.get), secrets.randbits(40), time.monotonic()
        try:
            accepted[target] += run_case(target, seed, scratch / "case")
        except (Exception, OutOfBounds) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (target, type(error), place.filename, place.lineno)) not in kinds:
                kinds.add(kind)
                print(f"{type(error).__name__}: {str(error)!a:.300}")
                print(f"  at {place.filename}:{place.lineno}\n  {command_for(target, seed)}")
        shutil.rmtree(scratch / "case")
        cases[target] += 1
        spent[target] += time.monotonic() - began
    for target in targets:
        print(f"{target:<12}{cases[target]:>8,} cases,{accepted[target]:>8,} accepted")
    print(f"Kinds of failure: {len(kinds)}")
    return len(kinds)


def main():
    parser = argparse.ArgumentParser(prog="make fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=120, help="for all of them; default 120")
    parser.add_argument("--seed", type=int, help="run this one case, and keep its files")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}: choose from {', '.join(TARGETS)}")
    if options.seed is None:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(bool(fuzz(options.targets or list(TARGETS), options.seconds, Path(scratch))))
    for target in options.targets or TARGETS:
        folder = Path(tempfile.mkdtemp(prefix="fuzz-"), target)
        print(f"Its files are in {folder}", flush=True)
        print("Accepted." if run_case(target, options.seed, folder) else "Refused, as it may be.")


main()
