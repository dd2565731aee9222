"""The [hosting] section of arena.toml."""

from pydantic import Field

from euchre_server.typed_files import Section

MEGABYTE = 1024 * 1024


class HostingSettings(Section):
    enabled: bool = True
    # How many run at once. 0 fits them to the machine.
    sandboxes: int = Field(0, ge=0)

    # Each sandbox.
    memory_mb: int = Field(1024, ge=16)
    processes: int = Field(128, ge=4)
    cpus: float = Field(1.0, gt=0)
    disk_mb: int = Field(64, ge=1)
    output_kb_a_minute: int = Field(10 * 1024, ge=1)
    startup: float = Field(30.0, gt=0)
    # Whether a hosted bot can import the house bots.
    house_bots: bool = True
    # Further Python environments, by name: the path of each one's interpreter.
    pythons: dict[str, str] = Field(default_factory=dict)

    # Each upload.
    packed_mb: int = Field(250, ge=1)
    unpacked_mb: int = Field(1000, ge=1)
    files: int = Field(50_000, ge=1)
    uploads_a_day: int = Field(50, ge=1)
