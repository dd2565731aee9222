"""house:expert, which has a strong club player's habits and an eye on the score."""

from euchre_sdk import Action, Discard, Phase, Turn
from euchre_sdk.house import novice


def decide(turn: Turn) -> Action:
    if turn.phase is Phase.DISCARD:
        suits = [turn.suit_of(card) for card in turn.hand]
        spare = [card for card in turn.legal_cards if turn.strength(card) < 14]
        if spare:
            return Discard(min(spare, key=lambda card: (suits.count(card.suit), card.rank)))
    return novice.decide(turn)
