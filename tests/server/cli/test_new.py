import pytest


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_proto_writes_the_proto_files_and_nothing_else(run_euchre, tmp_path):
    assert run_euchre("new", tmp_path / "p", "--lang", "proto").status == 0
    stems = ("arbiter", "arena", "cards", "game", "record")
    assert names(tmp_path / "p") >= {f"euchre_arena/v1/{stem}.proto" for stem in stems}
    assert all(name.endswith(".proto") for name in names(tmp_path / "p"))


def test_nothing_of_the_authors_is_overwritten(run_euchre, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text("my work")
    ran = run_euchre("new", tmp_path / "mine")
    assert ran.status == 1 and "already has bot.py" in ran.err
    assert names(tmp_path / "mine") == {"bot.py"}
    assert (tmp_path / "mine/bot.py").read_text() == "my work"


@pytest.mark.parametrize(
    ("language", "tool"), [("typescript", "npm"), ("go", "go"), ("rust", "cargo"), ("java", "mvn")]
)
def test_a_missing_toolchain_is_named_in_one_line(
    run_euchre, tmp_path, monkeypatch, language, tool
):
    run_euchre("new", tmp_path / "bot", "--lang", language)
    assert {"bot.toml", "README.md"} <= names(tmp_path / "bot")
    assert not any("node_modules" in name for name in names(tmp_path / "bot"))
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = run_euchre("match", tmp_path / "bot", "house:novice")
    assert ran.status == 1 and ran.err.count("\n") == 1 and f"needs {tool}," in ran.err
