"""Seeded hands of every rule set, called and played at random."""

from itertools import count
from random import Random

from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.rules import RULE_SETS, Rules

EVERY_KIND = {
    **RULE_SETS,
    "joker": Rules(deck=28, joker=True),
    "lone defence": Rules(defend_alone=True, canadian_loner=True),
    "loner lead": Rules(defend_alone=True, loner_lead="left_of_loner", deck=32, joker=True),
    "three with a joker": Rules(players=3, deck=32, joker=True, discard_upcard=False),
    "two with a joker": Rules(players=2, deck=28, joker=True),
}


def boards(rules):
    """Each item is a new one-hand game, and the randomness to play it with."""
    for seed in count():
        yield Game(Dealing(rules, seed.to_bytes(32)), board=True), Random(seed)


def move(game, random):
    """Passes often, so that both rounds and partnerships are common."""
    legal = game.legal_actions
    game.push(
        legal[0] if random.random() < 0.6 and not game.hand.public.trump else random.choice(legal)
    )
