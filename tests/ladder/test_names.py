import pytest

from euchre_ladder.names import BadName, checked_label, checked_name, name_key


@pytest.mark.parametrize(
    "name", ["a", "x" * 32, "My-bot_2.1", "_x", "Zoë", "尤克", "हिन्दी", "houses"]
)
def test_letters_of_any_script_digits_and_three_marks_make_a_name(name):
    assert checked_name(name, "bot") == name


def test_an_accent_counts_and_is_kept_the_same_however_it_was_typed():
    assert checked_name("e\u0301" * 32, "bot") == "\u00e9" * 32


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "0 characters"),
        ("x" * 33, "33 characters"),
        ("my bot", "holds ' '"),
        ("bot\n", r"holds '\n'"),
        ("a/b", "holds '/'"),
        ("a\x1b[31m", r"holds '\x1b'"),
        ("a\u3164", "holds"),
        ("a\ufe0f", "holds"),
        ("a\ud800", "holds"),
        ("..", "starts with '.'"),
        ("-x", "starts with '-'"),
        ("House", "reserved"),
        ("\uff48ouse", "reserved"),
        ("house:novice", "reserved"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(BadName) as refusal:
        checked_name(name, "bot")
    assert cause in str(refusal.value)
    assert str(refusal.value).isprintable()


def test_names_are_the_same_in_any_case_but_accents_tell_them_apart():
    assert name_key("ZOË") == name_key("zoe\u0308") != name_key("zoe")
    assert name_key("STRASSE") == name_key("Straße")


def test_a_label_is_any_printable_text_of_up_to_64_characters():
    for label in ["v2: <b>bold</b> ♠", "x" * 64]:
        assert checked_label(label) == label
    for label in ["", " ", "x" * 65, "a\nb", "a\x00"]:
        with pytest.raises(BadName, match="version label"):
            checked_label(label)
