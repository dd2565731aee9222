"""Builds a bot's folder when its sources have changed, and tells sources from build output."""

import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from euchre_server.errors import UserError
from euchre_server.programs.manifest import Manifest
from euchre_server.programs.process_tree import ProcessTree, how_it_ended
from euchre_server.programs.sources import OUTPUT_FOLDERS, digests, folder_files, version

STAMP_FOLDER = ".euchre"


class _Stamp(BaseModel):
    # The version of the sources, or nothing if the last build did not succeed.
    built: str = ""
    # What builds have made, by its path in the folder.
    output: set[str] = set()


def build(folder: Path, manifest: Manifest, name: str, say: Callable[[str], None]) -> str:
    """Bring a folder's build up to date, and give the version of its sources."""
    if not manifest.build:
        return version(digests(folder, folder_files(folder, manifest.files)))
    home = folder / STAMP_FOLDER
    home.mkdir(exist_ok=True)
    (home / ".gitignore").write_text("*\n")
    stamp_file = home / "build.json"
    with FileLock(home / "build.lock"):
        stamp = _read_stamp(stamp_file)
        sources = digests(folder, folder_files(folder, manifest.files) - stamp.output)
        if stamp.built == version(sources) and all((folder / p).exists() for p in stamp.output):
            return stamp.built
        before = _written_at(folder, manifest)
        stamp.built = ""
        stamp_file.write_text(stamp.model_dump_json(), encoding="utf-8")
        try:
            _run_steps(folder, manifest, name, say)
        finally:
            made = stamp.output | _made_since(before, folder, manifest) | set(OUTPUT_FOLDERS)
            stamp.output = {path for path in made if (folder / path).exists()}
            stamp_file.write_text(stamp.model_dump_json(), encoding="utf-8")
        # Of the sources as they were before, so that one saved during the build is built next time.
        stamp.built = version({p: digest for p, digest in sources.items() if p not in stamp.output})
        stamp_file.write_text(stamp.model_dump_json(), encoding="utf-8")
        return stamp.built


def _run_steps(folder: Path, manifest: Manifest, name: str, say: Callable[[str], None]) -> None:
    for step in manifest.build:
        command = step.located(folder, f"The build of {name}")
        say(f"Building {name}: {step}")
        # Standard output is kept for results.
        with ProcessTree(
            command, folder, {}, output=(sys.__stderr__ or sys.stderr).fileno()
        ) as job:
            if status := job.wait():
                raise UserError(f"The build of {name} failed: `{step}` {how_it_ended(status)}.")


def _read_stamp(file: Path) -> _Stamp:
    try:
        return _Stamp.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return _Stamp()


def _written_at(folder: Path, manifest: Manifest) -> dict[str, int]:
    paths = folder_files(folder, []) | folder_files(folder, manifest.files)
    return {path: (folder / path).stat().st_mtime_ns for path in paths}


def _made_since(before: dict[str, int], folder: Path, manifest: Manifest) -> set[str]:
    """New files, and rewritten binaries. Rewritten text may be a source that was formatted."""
    return {
        path
        for path, written_at in _written_at(folder, manifest).items()
        if path not in before or (written_at != before[path] and _binary(folder / path))
    }


def _binary(path: Path) -> bool:
    with path.open("rb") as file:
        return b"\0" in file.read(8192)
