"""Installs the locked dependencies and this checkout into .venv, unless they are there already.

The Makefile runs it before every target. Without make: `python bootstrap.py [--dev]`.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RUNTIME_LOCK = "requirements.lock"
DEV_LOCK = "requirements-dev.lock"
PROJECT = "pyproject.toml"

# By the file that decides it: what a step installs, and pip's arguments. The runtime lock pins the
# build backend, so the project is built without fetching another.
STEPS = {
    RUNTIME_LOCK: ("the arena's dependencies", ["--requirement", RUNTIME_LOCK]),
    DEV_LOCK: ("the development tools", ["--requirement", DEV_LOCK]),
    PROJECT: ("the euchre command", ["--no-deps", "--no-build-isolation", "--editable", "."]),
}


class SetupError(Exception):
    """A step failed. The message is its output and what to do."""


def install(root: Path, *, dev: bool) -> None:
    """Bring `root`/.venv up to date.

    A receipt in it says where and by which Python it was made, and holds a digest of the file
    behind each step that is done. It is away while a step runs, so that an environment left half
    written is never trusted.
    """
    venv = root / ".venv"
    python = venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    receipt_file = venv / "receipt.json"
    # Installed commands name their Python by its full path, so they do not survive a move.
    origin = {"folder": str(root), "python": sys.base_prefix, "version": sys.version}

    receipt = read_receipt(receipt_file)
    if not (origin.items() <= receipt.items() and python.exists()):
        say(f"Making .venv with Python {sys.version.split()[0]}")
        receipt_file.unlink(missing_ok=True)
        # Emptied from here, since this may be the environment's own Python.
        base_python = Path(sys.executable).resolve()
        shutil.rmtree(venv, ignore_errors=True)
        run([str(base_python), "-m", "venv", str(venv)], root, "make .venv")
        receipt = origin
        receipt_file.write_text(json.dumps(receipt), encoding="utf-8")

    for name, (what, arguments) in STEPS.items():
        digest = hashlib.sha256((root / name).read_bytes()).hexdigest()
        if receipt.get(name) == digest or (name == DEV_LOCK and not dev):
            continue
        say(f"Installing {what} into .venv")
        receipt_file.unlink()
        receipt.pop(name, None)
        pip = [str(python), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        try:
            run([*pip, *arguments], root, f"install {what}")
        except SetupError:
            # pip gave up in good order, as it does offline: the other steps still stand.
            receipt_file.write_text(json.dumps(receipt), encoding="utf-8")
            raise
        receipt[name] = digest
        receipt_file.write_text(json.dumps(receipt), encoding="utf-8")


def read_receipt(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return {}


def run(command: list[str], root: Path, purpose: str) -> None:
    """Run a command, and show its output only if it fails."""
    done = subprocess.run(
        command,
        cwd=root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode < 0:
        raise InterruptedError(f"stopped by signal {-done.returncode}")
    if done.returncode:
        raise SetupError(
            f"{done.stdout.strip()}\nCould not {purpose}. Mend the cause above and try again; "
            "if it lies in .venv, delete that folder."
        )


@contextmanager
def one_at_a_time(root: Path) -> Iterator[None]:
    """Keep `make serve` and `make test`, started in two terminals, from installing at once."""
    with (root / "bootstrap.py").open("rb") as script:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(script, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Waiting for another install into .venv")
                fcntl.flock(script, fcntl.LOCK_EX)
            except OSError:
                pass  # Some network file systems have no locks.
        yield


def say(doing: str) -> None:
    print(f"{doing} ...", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Install the arena into .venv.")
    parser.add_argument("--dev", action="store_true", help="add the tools for tests and lint")
    dev = parser.parse_args().dev
    root = Path(__file__).resolve().parent
    try:
        with one_at_a_time(root):
            install(root, dev=dev)
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Could not set up .venv: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The next run will start the install again.")


if __name__ == "__main__":
    main()
