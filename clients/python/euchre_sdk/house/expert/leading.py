"""Which card to lead."""

from euchre_sdk import Card
from euchre_sdk.house.expert.reading import Reading


def lead(reading: Reading) -> Card:
    trumps = reading.trumps
    if not reading.plain:
        return trumps[-1] if reading.boss(trumps[-1]) or not reading.allies else trumps[0]
    trump = _trump_lead(reading) if trumps else None
    return _plain_lead(reading) if trump is None else trump


def _trump_lead(reading: Reading) -> Card | None:
    """A trump, if this is the time to draw them."""
    turn, trumps, plain = reading.turn, reading.trumps, reading.plain
    low, high = trumps[0], trumps[-1]
    if all(reading.void(seat, reading.trump) for seat in reading.opponents):
        # With one side card left, run the trumps and hope that they throw the wrong card.
        return high if len(plain) == 1 else None
    boss = reading.boss(high)
    winners = sum(map(reading.boss, plain))
    if boss and winners == len(plain):
        return high
    if not reading.making:
        return None
    if turn.seat != turn.maker:
        # One round for the maker, with a high trump if that shows where the bowers lie.
        if reading.trump_leads:
            return None
        return high if reading.above(high) <= 1 else low
    if not reading.allies:
        return high if boss or len(trumps) >= 2 else None
    if boss:
        return high if winners or len(trumps) >= 2 else None
    return low if len(trumps) >= (3 if reading.trump_leads else 2) else None


def _plain_lead(reading: Reading) -> Card:
    """A boss card, else a suit for partner to trump, else a singleton, else a low card."""

    def promise(card: Card) -> float:
        if reading.boss(card):
            # The more of its suit are out, the likelier it is that everybody follows.
            return 50 + len(reading.out(card.suit))
        if not reading.allies:
            return card.rank / 20 - reading.above(card)
        holding = reading.holding(card.suit)
        worth = -card.rank / 4
        if reading.may_trump(reading.allies, card.suit):
            worth += 15
        if len(holding) == 1 and reading.trumps:
            worth += 5
        if reading.guards(card):
            worth -= 3
        return worth

    return max(reading.plain, key=promise)
