"""Which card to play to a trick that another seat has led."""

from euchre_engine.trick import winning
from euchre_engine.trump import STRENGTH_IN_TRICK
from euchre_sdk import Card
from euchre_sdk.house.expert.reading import Reading


def follow(reading: Reading) -> Card:
    turn = reading.turn
    led = reading.suit_of[turn.trick[0].card]
    strengths = STRENGTH_IN_TRICK[reading.trump][led]
    holder, best = winning(turn.trick, reading.trump)
    suited = reading.holding(led)
    winners = [card for card in suited or reading.trumps if strengths[card] > strengths[best]]
    spare = suited[0] if suited else _throw_off(reading)
    if not winners:
        return spare

    played = [seat for seat, _ in turn.trick]
    behind = [seat for seat in reading.opponents if seat not in played]
    ours = holder in reading.allies
    if not behind or (suited and all(reading.void(seat, led) for seat in behind)):
        return spare if ours else winners[0]
    if not suited:
        # Trump low, but not over partner's trump, nor over a card that will probably hold.
        safe = ours and (reading.suit_of[best] is reading.trump or reading.above(best) <= 1)
        return spare if safe else winners[0]
    if ours and reading.above(best) == reading.above(winners[-1]):
        return spare  # overtaking would shut out nothing more
    boss = next(filter(reading.boss, winners), None)
    if boss is not None:
        return boss
    if led is reading.trump and any(seat not in played for seat in reading.allies):
        return spare  # second hand low
    return winners[-1]


def _throw_off(reading: Reading) -> Card:
    """The card that will be missed least: not a trump, a boss or a guard."""
    if len(reading.plain) <= 1:
        return reading.hand[0]
    # Two players leave so much undealt that a card in each suit beats both voids and guards.
    two_handed = reading.turn.rules.players == 2

    def worth(card: Card) -> float:
        length = len(reading.holding(card.suit))
        if reading.boss(card):
            return 20 - length
        worth = card.rank / 10 - reading.above(card)
        if two_handed:
            return worth - 3 * (length > 1 and not reading.trumps)
        if length == 1 and reading.trumps:
            return worth - 2.5
        return worth + 2 * reading.guards(card)

    return min(reading.plain, key=worth)
