"""A Euchre bot that plays like house:novice. Each function says what a better player would do."""

from euchre_sdk import (
    Action,
    Card,
    Discard,
    NameTrump,
    OrderUp,
    Phase,
    Play,
    Rank,
    Suit,
    Turn,
    run,
    suit_of,
)


def decide(turn: Turn) -> Action:
    if turn.phase is Phase.PLAY:
        return Play(follow(turn) if turn.trick else lead(turn))
    if turn.phase is Phase.DISCARD:
        # Better: discard a suit's only card, so that you can trump that suit.
        return Discard(low_to_high(turn)[0])
    return bid(turn)


def bid(turn: Turn) -> Action:
    """Make trump on a bower and two more trumps. Better: count aces, and go alone when strong."""
    choice, most = turn.legal_actions[0], 0  # a pass, unless this is a stuck dealer
    stuck = isinstance(choice, NameTrump)
    for call in turn.legal_actions:
        if isinstance(call, OrderUp | NameTrump) and not call.alone:
            trumps = trumps_if(turn, call.suit if isinstance(call, NameTrump) else turn.upcard.suit)
            bower = any(card.rank in (Rank.JACK, Rank.JOKER) for card in trumps)
            if (stuck or (bower and len(trumps) >= 3)) and len(trumps) > most:
                choice, most = call, len(trumps)
    return choice


def trumps_if(turn: Turn, suit: Suit) -> list[Card]:
    picks_up = turn.phase is Phase.FIRST_ROUND and turn.seat == turn.dealer
    cards = [*turn.hand, turn.upcard] if picks_up else turn.hand
    return [card for card in cards if suit_of(card, suit) is suit]


def lead(turn: Turn) -> Card:
    """Makers lead high, defenders their best plain card. Better: mind `turn.unseen`."""
    cards = low_to_high(turn)
    if turn.maker is not None and turn.is_ally(turn.maker):
        return cards[-1]
    plain = [card for card in cards if turn.suit_of(card) is not turn.trump]
    return (plain or cards)[-1]


def follow(turn: Turn) -> Card:
    """Win cheaply, unless an ally is winning. Better: think of who is still to play."""
    cards = low_to_high(turn)
    if turn.winning and turn.is_ally(turn.winning.seat):
        return cards[0]
    return next((card for card in cards if turn.would_win(card)), cards[0])


def low_to_high(turn: Turn) -> list[Card]:
    return sorted(turn.legal_cards, key=lambda card: (turn.strength(card), card.suit))


if __name__ == "__main__":
    run(decide)
