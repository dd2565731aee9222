"""Why the solver refuses a position. The kernel trusts what it is given."""

from collections.abc import Sequence

from euchre_engine.cards import Card, Suit
from euchre_engine.hand import Phase
from euchre_engine.rules import HAND_SIZE, Rules
from euchre_engine.trick import PlayedCard
from euchre_engine.view import View

Hands = Sequence[Sequence[Card]]


def check_hands(
    rules: Rules, hands: Hands, sitting_out: Sequence[int], played: Sequence[PlayedCard] = ()
) -> None:
    if len(hands) != rules.players:
        raise ValueError(f"give {rules.players} hands, one for each seat, not {len(hands)}")
    gone, held = {card for _, card in played}, set()
    deck, sizes = set(rules.cards), [HAND_SIZE] * rules.players
    for seat, _ in played:
        sizes[seat] -= 1
    for seat, hand in enumerate(hands):
        for card in hand:
            if type(card) is not Card:
                raise TypeError(
                    f"seat {seat} holds {card!r}, which is not a Card: parse_cards reads text"
                )
            if card not in deck:
                raise ValueError(f"seat {seat} holds {card}, which is not in this deck")
            if card in gone:
                raise ValueError(f"seat {seat} holds {card}, which has been played")
            if card in held:
                raise ValueError(f"{card} is held twice")
            held.add(card)
        if len(hand) != sizes[seat] and seat not in sitting_out:
            raise ValueError(f"seat {seat} must hold {sizes[seat]} cards, not {len(hand)}")


def check_position(view: View, hands: Hands) -> None:
    if view.phase not in (Phase.PLAY, Phase.OVER) or view.trump is None:
        raise ValueError("the play has not begun: use solve_call to try a trump and a maker")
    check_hands(view.rules, hands, view.sitting_out, view.played)
    if view.seat not in view.sitting_out and set(hands[view.seat]) != set(view.hand):
        raise ValueError(f"seat {view.seat} holds {' '.join(map(str, view.hand))} in this position")
    for cards in (*(trick.cards for trick in view.tricks), view.trick):
        for seat, card in cards[1:]:
            led = view.suit_of(cards[0].card)
            for other in hands[seat] if view.suit_of(card) is not led else ():
                if view.suit_of(other) is led:
                    raise ValueError(
                        f"seat {seat} cannot hold {other}: it did not follow {led.word}"
                    )


def check_call(
    rules: Rules, trump: Suit, maker: int, dealer: int, alone: bool, lone_defender: int | None
) -> None:
    if type(trump) is not Suit:
        raise TypeError(f"trump must be a Suit, as in Suit.HEARTS, not {trump!r}")
    for role, seat in (("maker", maker), ("dealer", dealer)):
        if seat not in range(rules.players):
            raise ValueError(f"{role} must be a seat from 0 to {rules.players - 1}, not {seat!r}")
    if alone and not rules.partnerships:
        raise ValueError(f"with {rules.players} players nobody goes alone")
    if lone_defender is None:
        return
    if not (alone and rules.defend_alone):
        raise ValueError("a lone defender needs a lone maker, and rules with defend_alone")
    if lone_defender not in ((maker + 1) % 4, (maker + 3) % 4):
        raise ValueError(
            f"lone_defender must be an opponent of seat {maker}, not {lone_defender!r}"
        )
