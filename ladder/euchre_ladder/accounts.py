"""Owners, their bots and the bots' versions, and the secrets that prove who is who."""

import hashlib
import secrets
from dataclasses import dataclass, field

from euchre_ladder.names import BadName

__all__ = [
    "BOT_TOKEN_PREFIX",
    "OWNER_KEY_PREFIX",
    "BadName",
    "Bot",
    "NameTaken",
    "Owner",
    "Registration",
    "UnknownKey",
    "Version",
    "new_secret",
    "secret_hash",
]

OWNER_KEY_PREFIX = "euchre_owner_"
BOT_TOKEN_PREFIX = "euchre_bot_"


class NameTaken(Exception):
    """The name belongs to someone else."""


class UnknownKey(Exception):
    """An owner key or a bot token opens nothing here. The message never repeats it."""


@dataclass(frozen=True, slots=True)
class Owner:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class Bot:
    id: int
    name: str
    owner_id: int
    owner_name: str


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    bot: Bot
    label: str


@dataclass(frozen=True, slots=True)
class Registration:
    """A bot with its secrets, which are readable only this once."""

    bot: Bot
    token: str = field(repr=False)
    owner_key: str | None = field(repr=False)
    """The key of the owner that this registration made; None if it brought its own."""


def new_secret(prefix: str) -> str:
    return prefix + secrets.token_hex(24)


def secret_hash(secret: str) -> bytes:
    """The stored form of a secret. 192 random bits need neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
