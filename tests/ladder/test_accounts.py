from concurrent.futures import ThreadPoolExecutor

import pytest

from euchre_ladder.accounts import BadName, NameTaken, UnknownKey
from euchre_ladder.store import Store
from tests.ladder.databases import sqlite_only


@pytest.fixture
def accounts(url):
    with Store(url) as store:
        yield store.accounts


def test_registering_without_a_key_makes_an_owner_named_after_the_bot(accounts):
    made = accounts.register("Zoë")
    assert accounts.bot_for_token(made.token + "\r\n") == made.bot
    assert accounts.owner_for_key(made.owner_key).name == made.bot.owner_name == "Zoë"
    assert accounts.bot_named("ZOE\u0308") == made.bot
    assert accounts.bot_named("nobody") is accounts.bot_named("\ud800") is None


def test_a_key_adds_a_bot_to_its_owner(accounts):
    first = accounts.register("left", owner_name="ada")
    second = accounts.register("right", owner_key=first.owner_key)
    assert (second.bot.owner_id, second.bot.owner_name) == (first.bot.owner_id, "ada")
    assert second.owner_key is None


def test_registering_again_replaces_the_token(accounts):
    first = accounts.register("left")
    again = accounts.register("LEFT", owner_key=first.owner_key)
    assert accounts.bot_for_token(again.token) == first.bot
    with pytest.raises(UnknownKey, match="euchre register"):
        accounts.bot_for_token(first.token)


def test_nobody_else_can_take_a_name_or_replace_its_token(accounts):
    mine = accounts.register("left", owner_name="ada")
    theirs = accounts.register("right")
    for key in (None, theirs.owner_key):
        with pytest.raises(NameTaken, match="bot name 'left'"):
            accounts.register("Left", owner_key=key)
    with pytest.raises(NameTaken, match="owner name 'ADA'"):
        accounts.register("other", owner_name="ADA")
    assert accounts.bot_for_token(mine.token) == mine.bot
    assert accounts.bot_named("other") is None


def test_one_of_many_who_race_for_a_name_gets_it(accounts):
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(accounts.register, "left", owner_name=f"o{n}") for n in range(8)]
    assert sorted(type(each.exception()).__name__ for each in tries) == [
        *["NameTaken"] * 7,
        "NoneType",
    ]


def test_a_key_and_a_token_are_told_apart(accounts):
    made = accounts.register("left")
    with pytest.raises(UnknownKey, match="That is an owner key"):
        accounts.bot_for_token(made.owner_key)
    with pytest.raises(UnknownKey, match="That is a bot token"):
        accounts.register("right", owner_key=made.token)


@sqlite_only
def test_secrets_are_neither_stored_nor_printed(accounts, tmp_path):
    made = accounts.register("findable")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"findable" in stored
    for secret in (made.token, made.owner_key):
        assert secret[-16:].encode() not in stored
        assert secret not in repr(made)


def test_a_label_names_one_version_of_one_bot(accounts):
    left, right = accounts.register("left").bot, accounts.register("right").bot
    first = accounts.version(left, "1")
    assert len({first.id, accounts.version(left, "2").id, accounts.version(right, "1").id}) == 3
    assert accounts.version(left, "1") == first
    with pytest.raises(BadName):
        accounts.version(left, "")


def test_house_bots_share_an_owner_and_no_secret_opens_them(accounts):
    novice = accounts.house_version("house:novice", "1")
    assert accounts.house_version("novice", "1") == novice
    assert (novice.bot.name, novice.bot.owner_name) == ("house:novice", "house")
    assert accounts.house_version("house:expert", "1").bot.owner_id == novice.bot.owner_id
    with pytest.raises(UnknownKey):
        accounts.bot_for_token("")
    with pytest.raises(UnknownKey):
        accounts.owner_for_key("")
    with pytest.raises(BadName, match="reserved"):
        accounts.register("left", owner_name="house")
