import pytest

from euchre_server.errors import UserError
from euchre_server.tournament.field import enter, find_entries, trusted
from euchre_server.tournament.sandboxed import Sandboxed

RUN = 'run = "python bot.py"\n'


def save(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def entered(top, *bots, ready=lambda entry: trusted(entry, print)):
    out = top / "tournament"
    entries = find_entries([str(top / bot) for bot in bots], out)
    return {entrant.name: entrant for entrant in enter(entries, ready, out, {})}


def test_a_class_folder_is_named_by_its_students(tmp_path):
    named = {f"{who}/bot.toml": f'name = "mybot"\n{RUN}' for who in ("cy", "di")}
    scripts = ["Ada L/bot.py", "bob/main.py", "cy/bot.py", "di/bot.py", "ed/bot.py", "flo.py"]
    others = {"ed/bot.toml": f'name = "ace"\n{RUN}', "gus/essay.txt": "", "tournament/x": ""}
    save(tmp_path, dict.fromkeys([*scripts, "marks.txt"], "") | named | others)
    field = entered(tmp_path, ".")
    assert list(field) == ["Ada-L", "bob", "cy", "di", "ace", "flo", "gus"]
    assert [name for name, entrant in field.items() if entrant.failure] == ["gus"]


def test_files_of_one_name_take_the_part_of_the_path_that_differs(tmp_path):
    scripts = ["ada/src/bot.py", "bob/src/bot.py"]
    save(tmp_path, dict.fromkeys(scripts, ""))
    assert list(entered(tmp_path, *scripts)) == ["ada", "bob"]


def test_the_folder_for_results_may_not_be_inside_a_bot(tmp_path):
    save(tmp_path, {"bot.py": ""})
    with pytest.raises(UserError, match="is inside the bot"):
        entered(tmp_path, ".", "bot.py")


def test_no_sandbox_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="--sandbox cannot be used here"):
        Sandboxed(tmp_path, False, print)


@pytest.mark.slow
def test_under_the_sandbox_nothing_is_built_unasked_and_no_link_is_followed(tmp_path, need):
    need("bwrap")
    top = tmp_path / "class"
    save(top, {f"{who}/bot.py": "" for who in "abcd"} | {"seed": "", "c/bot.toml": RUN})
    save(top, {"a/bot.toml": f'{RUN}build = "touch built"'})
    save(top, {"b/bot.toml": f'{RUN}[hosting]\nbuild = "touch built"'})
    (top / "c/notes").symlink_to(top / "seed")
    field = entered(top, ".", ready=Sandboxed(tmp_path, False, print).ready)
    assert "--trust-builds" in field["a"].failure and "--trust-builds" in field["b"].failure
    assert not list(top.glob("*/built"))
    assert "notes is a link" in field["c"].failure
    assert field["d"].program.version.startswith("hosted-")
