"""Writes the typed Python for the .proto files beside them, or checks that it is current."""

import argparse
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

PROTO = Path(__file__).resolve().parent
GENERATED = "*_pb2*.py*"
SERVICE = re.compile(r"^\s*service\s+\w+\s*\{", re.MULTILINE)


def generate(folder: Path) -> dict[Path, str]:
    """The text of every generated file, by its path within `folder`."""
    protos = sorted(path.relative_to(folder) for path in folder.rglob("*.proto"))
    services = [path for path in protos if SERVICE.search((folder / path).read_text("utf-8"))]
    # protoc looks for mypy-protobuf's plugins on the PATH.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    with TemporaryDirectory() as out:
        for sources, flags in (
            (protos, [f"--python_out={out}", f"--mypy_out=quiet:{out}"]),
            (services, [f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}"]),
        ):
            command = [sys.executable, "-m", "grpc_tools.protoc", "--proto_path=.", *flags]
            command += [source.as_posix() for source in sources]
            if subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}).returncode:
                sys.exit("The .proto files do not compile: see above.")
        return read_generated(Path(out))


def read_generated(folder: Path) -> dict[Path, str]:
    return {
        path.relative_to(folder): path.read_text("utf-8")
        for path in folder.rglob(GENERATED)
        if path.suffix in (".py", ".pyi")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if outdated")
    check = parser.parse_args().check
    wanted, present = generate(PROTO), read_generated(PROTO)
    outdated = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
    if check and outdated:
        names = ", ".join(path.name for path in outdated)
        sys.exit(f"The generated code is out of date ({names}): run `make generate`.")
    for path in outdated:
        if path in wanted:
            (PROTO / path).write_text(wanted[path], "utf-8", newline="\n")
        else:
            (PROTO / path).unlink()
        print("Wrote" if path in wanted else "Removed", path.as_posix())


if __name__ == "__main__":
    main()
