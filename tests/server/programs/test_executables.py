"""Programs for another platform are told by their headers."""

import struct

import pytest

from euchre_arena.v1.hosting_pb2 import Platform
from euchre_server.programs.executables import misfit

ARENA = Platform(system="linux", machine="x86_64", glibc="2.36")


def elf(machine=62, glibc="2.4", loader="/lib64/ld-linux-x86-64.so.2"):
    """A header, one segment, two sections, one needed library, and the strings."""
    head = b"\x7fELF\2\1\1".ljust(16, b"\0")
    head += struct.pack("<HHIQQQIHHHHHH", 2, machine, 1, 0, 64, 120, 0, 64, 56, 1, 64, 2, 0)
    strings = f"GLIBC_{glibc}\0".encode()
    head += struct.pack("<IIQ40x", 3, 0, 280 + len(strings))
    head += struct.pack("<IIQQQQII16x", 0, 3, 0, 0, 280, len(strings), 0, 0)
    head += struct.pack("<IIQQQQII16x", 0, 0x6FFFFFFE, 0, 0, 248, 32, 0, 1)
    head += struct.pack("<HHIII", 1, 1, 0, 16, 0) + bytes(16)
    return head + strings + loader.encode() + b"\0"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"\xcf\xfa\xed\xfe", "macOS"),
        (b"\xca\xfe\xba\xbe\0\0\0\2", "macOS"),
        (b"MZ".ljust(60) + b"\x40\0\0\0PE\0\0", "Windows (PE)"),
        (elf(machine=183), "built for aarch64"),
        (elf(glibc="2.39"), "needs glibc 2.39, and the arena has 2.36"),
        (elf(loader="/lib/ld-musl-x86_64.so.1"), "needs the musl library"),
        (b"#!/bin/sh\r\n", "Windows line endings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_program_for_another_platform_is_named(tmp_path, data, words):
    (tmp_path / "bot").write_bytes(data)
    assert words in misfit(tmp_path / "bot", ARENA)


def test_fitting_programs_and_data_that_only_starts_like_one_pass(tmp_path):
    java_class = b"\xca\xfe\xba\xbe\0\0\0\x3d"
    for data in (elf(), elf(glibc="2.36"), elf()[:70], java_class, b"MZ", b"MZ" * 99, b""):
        (tmp_path / "bot").write_bytes(data)
        assert misfit(tmp_path / "bot", ARENA) is None
