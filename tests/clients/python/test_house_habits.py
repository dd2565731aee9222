"""The decisions of novice and expert, in positions that a player can check by eye."""

import hashlib

import pytest

from benchmarks.house_bots import play_game
from euchre_engine.actions import EVERY_ACTION
from euchre_engine.hand import Hand
from euchre_engine.rules import RULE_SETS
from euchre_sdk import Card, Phase, Rules, Turn, parse_cards
from euchre_sdk.house import EXPERT, NOVICE, RANDOM

CALLS = {str(action): action for action in EVERY_ACTION}
ALL_PASS = "pass, pass, pass, pass"


def position(hand, upcard, calls="", plays="", score=(0, 0), **options):
    """The turn of the seat to act after these calls and cards. The last seat deals."""
    rules = Rules(**options)
    public = Hand(rules, rules.players - 1, Card.parse(upcard))
    for call in filter(None, calls.split(", ")):
        public.push(CALLS[call])
    for card in parse_cards(plays):
        assert public.phase is Phase.PLAY
        public.play(card)
    held = tuple(sorted(parse_cards(hand)))
    same = ("rules", "thrown_in", "dealer", "phase", "upcard", "trump", "maker", "alone")
    listed = ("calls", "sitting_out", "tricks", "trick")
    return Turn(
        **{name: getattr(public, name) for name in same},
        **{name: tuple(getattr(public, name)) for name in listed},
        seat=public.to_act,
        score=score,
        hand_number=1,
        hand=held,
        discard=None,
        legal_actions=tuple(public.legal_actions(held)),
    )


# Spades are trump, made by the eldest or by the seat on its left.
ELDEST_MADE = f"{ALL_PASS}, name spades"
SECOND_MADE = f"{ALL_PASS}, pass, name spades"

NOVICE_HABITS = {
    "orders on a bower and two": ("order it up", position("Jc 9s 10s 9h 9d", "Qs")),
    "passes without a bower": ("pass", position("As Ks 10s 9s Ah", "Qs")),
    "takes the joker for a bower": (
        "order it up",
        position("Joker 9s 10s 9h 9d", "Qs", joker=True),
    ),
    "counts the upcard as dealer": (
        "order it up",
        position("9s 10s 9c 9h 9d", "Js", "pass, pass, pass"),
    ),
    "never goes alone": ("order it up", position("Js Jc As Ks Qs", "9s")),
    "passes a canadian loner": (
        "pass",
        position("Js Jc As Ks Qs", "9s", "pass", canadian_loner=True),
    ),
    "never defends alone": (
        "pass",
        position("Js Jc As Ks Qs", "9h", f"{ELDEST_MADE} alone", defend_alone=True),
    ),
    "names the longer suit": ("name spades", position("Js Jc 9c 9s 10s", "9h", ALL_PASS)),
    "names the first of equal suits": ("name clubs", position("Js Jc 9c As Ah", "9h", ALL_PASS)),
    "names its longest suit when stuck": (
        "name diamonds",
        position("9d 10d As Ah Kh", "9h", f"{ALL_PASS}, pass, pass, pass", stick_the_dealer=True),
    ),
    "discards its lowest, clubs first": (
        "discard 9♣",
        position("9s Js 9c Ac 9h 9d", "9s", "order it up"),
    ),
    "keeps an upcard that it must": (
        "discard 10♠",
        position("9s 10s Js Qs Ks As", "9s", "order it up", discard_upcard=False),
    ),
    "leads its highest as maker": ("play J♣", position("Jc As 9s Ah 9d", "9h", ELDEST_MADE)),
    "leads a side card on defence": ("play A♥", position("Js Ac Ah 9c 9d", "9h", SECOND_MADE)),
    "wins cheaply": ("play Q♦", position("Ad Qd 9d 9s 9c", "9h", ELDEST_MADE, "10d")),
    "leaves partner's trick": ("play 9♦", position("Ad Qd 9d 9s 9c", "9h", ELDEST_MADE, "10d 10c")),
}

EXPERT_HABITS = {
    "goes alone on a big hand": ("order it up alone", position("Js Jc As Ks Ah", "9s")),
    "takes partner along at eight": ("order it up", position("Js Jc As Ks Ah", "9s", score=(8, 0))),
    "donates at 9-6": ("order it up", position("9h 10h 9d Qd 10c", "Js", score=(9, 6))),
    "does not donate at 9-5": ("pass", position("9h 10h 9d Qd 10c", "Js", score=(9, 5))),
    "does not donate with a stopper": ("pass", position("Js 10h 9d Qd 10c", "9s", score=(9, 6))),
    "calls next as eldest": ("name diamonds", position("Kd 10d Kc 10c 9h", "Qh", ALL_PASS)),
    "crosses as the dealer's partner": (
        "name clubs",
        position("Kd 10d Kc 10c 9h", "Qh", f"{ALL_PASS}, pass"),
    ),
    "defends alone with a euchre in hand": (
        "defend alone",
        position("Js Jc 9s Ah 9d", "9h", f"{ELDEST_MADE} alone", defend_alone=True),
    ),
    "discards to make a void": ("discard Q♦", position("Js As 9s 9h 10h Qd", "9s", "order it up")),
    "draws trump as maker": ("play J♠", position("Js As 9s Ah 9d", "9h", ELDEST_MADE)),
    "leads an ace on defence": ("play A♦", position("Js 9s Ad 9c Qh", "9h", SECOND_MADE)),
    "leads a singleton on defence": ("play Q♦", position("9s 10s Qd 9c 10c", "9h", SECOND_MADE)),
    "knows a king is boss over the turned-down ace": (
        "play K♥",
        position("9s Kh 10h Qd 9c", "Ah", SECOND_MADE),
    ),
    "does not trump partner's ace": (
        "play 9♣",
        position("9s 10s 9c Ah Kh", "9h", ELDEST_MADE, "Ad 9d"),
    ),
    "plays second hand low": ("play 9♠", position("Jc 9s 9c Ah Kh", "9h", ELDEST_MADE, "10s")),
    "keeps a king's guard": ("play 10♥", position("Kc 10c 10h Jh Qh", "9d", ELDEST_MADE, "Js")),
}


@pytest.mark.parametrize(("expected", "turn"), NOVICE_HABITS.values(), ids=NOVICE_HABITS)
def test_novice(expected, turn):
    assert str(NOVICE.decide(turn)) == expected


@pytest.mark.parametrize(("expected", "turn"), EXPERT_HABITS.values(), ids=EXPERT_HABITS)
def test_expert(expected, turn):
    assert str(EXPERT.decide(turn)) == expected


def digest_of_decisions(bot):
    """Over seeded games of each named rule set, and of the options that none of them has."""
    rule_sets = [
        RULE_SETS[name]
        for name in ("standard", "classic", "tournament", "two-handed", "three-handed")
    ]
    rule_sets.append(
        Rules(
            deck=28, joker=True, defend_alone=True, canadian_loner=True, loner_lead="left_of_loner"
        )
    )
    digest = hashlib.sha256()

    def recorded(turn):
        action = bot.decide(turn)
        digest.update(f"{action}\n".encode())
        return action

    for rules in rule_sets:
        for seed in range(10):
            for rest in (recorded, RANDOM.decide):
                play_game(rules, seed, [recorded, rest, recorded])
    return digest.hexdigest()[:16]


def test_novice_never_changes():
    # Every rating is measured from novice. If this fails, mend the bot and leave the digest.
    assert (NOVICE.version, digest_of_decisions(NOVICE)) == ("1", "9e95f4c24eab09f4")


def test_expert_changes_only_with_its_version():
    assert (EXPERT.version, digest_of_decisions(EXPERT)) == ("1", "2057072aafe8bf5f")
