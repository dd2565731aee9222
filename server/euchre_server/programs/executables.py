"""Tells from a file's header whether it is a program, and whether an arena could run it."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

from euchre_arena.v1.hosting_pb2 import Platform
from euchre_server.programs.platforms import numbers

_ELF = b"\x7fELF"
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
_UNIVERSAL = b"\xca\xfe\xba\xbe"
# A Java class starts as a universal binary does, with its version where that counts its parts.
_OLDEST_JAVA = 45
_MACHINES = {
    3: "i686",
    21: "ppc64le",
    22: "s390x",
    40: "armv7l",
    62: "x86_64",
    183: "aarch64",
    243: "riscv64",
    258: "loongarch64",
}
_NEEDED_VERSIONS = 0x6FFFFFFE
_INTERPRETER = 3


def is_program(path: Path) -> bool:
    """By its contents, since Windows keeps no mode."""
    with path.open("rb") as file:
        return file.read(4).startswith((_ELF, b"#!"))


def misfit(path: Path, arena: Platform) -> str | None:
    """Why the arena could not run this file, as in `is built for macOS`."""
    there = f"the arena is Linux on {arena.machine}"
    with path.open("rb") as file:
        head = file.read(256)
        try:
            if head.startswith(_MACH_O) or (
                head.startswith(_UNIVERSAL) and int.from_bytes(head[4:8]) < _OLDEST_JAVA
            ):
                return f"is built for macOS (Mach-O), and {there}"
            if head.startswith(b"MZ") and _at(file, _at(file, 60, "<I")[0], "4s") == (b"PE\0\0",):
                return f"is built for Windows (PE), and {there}"
            if head.startswith(_ELF):
                return _elf_misfit(file, head, arena)
        except (struct.error, IndexError, OverflowError, ValueError, OSError):
            # Data that only starts like a program.
            return None
    if head.startswith(b"#!") and head.partition(b"\n")[0].endswith(b"\r"):
        return "has Windows line endings, so Linux cannot read its #! line"
    return None


def _elf_misfit(file: BinaryIO, head: bytes, arena: Platform) -> str | None:
    order = "<" if head[5] == 1 else ">"
    (code,) = _at(file, 18, order + "H")
    machine = _MACHINES.get(code, f"another processor (ELF machine {code})")
    if machine != arena.machine and arena.machine in _MACHINES.values():
        return f"is built for {machine}, and the arena is Linux on {arena.machine}"
    if head[4] != 2:
        return None
    if arena.glibc and b"ld-musl" in _interpreter(file, order):
        return "needs the musl library, and the arena has glibc"
    needed = max(_glibc_versions(file, order), key=numbers, default="")
    if numbers(needed)[:2] > numbers(arena.glibc)[:2]:
        return f"needs glibc {needed}, and the arena has {arena.glibc or 'none'}"
    return None


def _interpreter(file: BinaryIO, order: str) -> bytes:
    start, size, count = _at(file, 32, order + "Q14xHH")
    for number in range(count):
        kind, offset = _at(file, start + number * size, order + "I4xQ")
        if kind == _INTERPRETER:
            return _string(file, offset)
    return b""


def _glibc_versions(file: BinaryIO, order: str) -> list[str]:
    start, size, count = _at(file, 40, order + "Q10xHH")
    sections = [_at(file, start + n * size, order + "4xI16xQ8xII") for n in range(count)]
    names = []
    for kind, library, strings, libraries in sections:
        for _ in range(min(libraries, 1000) if kind == _NEEDED_VERSIONS else 0):
            versions, first, next_library = _at(file, library, order + "2xH4xII")
            version = library + first
            for _ in range(versions):
                name, next_version = _at(file, version, order + "8xII")
                names.append(_string(file, sections[strings][1] + name).decode("latin-1"))
                version += next_version
            library += next_library
    return [name.removeprefix("GLIBC_") for name in names if name.startswith("GLIBC_2")]


def _at(file: BinaryIO, offset: int, layout: str) -> tuple[Any, ...]:
    file.seek(offset)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _string(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    return file.read(256).partition(b"\0")[0]
