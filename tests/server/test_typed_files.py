"""What a person is told about a file that cannot be read."""

import pytest

from euchre_server.errors import UserError
from euchre_server.programs.manifest import Manifest
from euchre_server.typed_files import read_toml


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ('run =\u00a0"bot"', "special space: type plain ones."),
        ('```toml\nrun = "bot"\n```', "Remove the lines that start with ```."),
        ("run = bot\r\n", "column 7)."),
        ('run = "bot"\nname = ""', "use 1 to 32."),
        ('"a\\nb" = 1', "key a\\nb; the keys allowed there are name, build, run, files, hosting."),
        pytest.param("x" * 20_000 + " = 1", "are name, build, run, files, hosting.", id="long key"),
    ],
)
def test_the_error_ends_with_the_cause_and_one_full_stop(tmp_path, text, ending):
    path = tmp_path / "bot.toml"
    path.write_bytes(text.encode())
    with pytest.raises(UserError) as caught:
        read_toml(path, Manifest)
    assert str(caught.value).endswith(ending) and len(str(caught.value)) < 1000
