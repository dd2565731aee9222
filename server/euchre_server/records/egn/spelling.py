"""Cards and calls as EGN spells them."""

from euchre_engine.actions import PASS, Action, NameTrump, OrderUp
from euchre_engine.cards import Card, Rank, Suit
from euchre_engine.trump import left_bower, right_bower
from euchre_server.records.egn.file import Unreadable
from euchre_server.records.egn.shape import shown

ANY_CARD = frozenset(Card)
_RANKS = dict(zip("789tjqka", Rank, strict=False)) | {"n": Rank.NINE, "10": Rank.TEN}
_SUITS = {name: suit for suit in Suit for name in (suit.word[0], suit.word, str(suit))}


def card_word(card: Card) -> str:
    if card is Card.JOKER:
        return "B"
    return f"{'T' if card.rank is Rank.TEN else card.rank}{card.suit.word[0]}"


def call_word(action: Action) -> str:
    if isinstance(action, NameTrump):
        return action.suit.word[0]
    return "Order" if isinstance(action, OrderUp) else "Pass"


def read_call(word: str, alone: bool, key: str) -> Action:
    plain = word.strip().lower()
    if plain == "pass":
        return PASS
    if plain in ("order", "pickup", "call", "alone"):
        return OrderUp(alone or plain == "alone")
    if plain in _SUITS:
        return NameTrump(_SUITS[plain], alone)
    if plain == "n":
        raise Unreadable(f"{key} calls no trump (allow_no_trump), which the arena does not play")
    raise Unreadable(f"{key} must be Pass, Order, c, d, h or s, not {shown(word)}")


def possible_cards(word: str, trump: Suit | None, key: str) -> frozenset[Card]:
    """The cards that a word may stand for: one, or with an X or x in it, several."""
    plain = word.strip().lower()
    if plain in ("", "x", "xx", "?", "??"):
        return ANY_CARD
    try:
        return frozenset([Card.JOKER if plain == "b" else Card.parse(word)])
    except ValueError:
        pass
    suits = dict(_SUITS)
    if trump is not None:
        if plain in ("r", "l"):
            return frozenset([right_bower(trump) if plain == "r" else left_bower(trump)])
        suits |= {"t": trump, "n": trump.next}
        # The suits of the other colour are g and h, and h is also hearts.
        if trump in (Suit.SPADES, Suit.CLUBS):
            suits["g"] = Suit.DIAMONDS
    rank, suit = plain[:-1], plain[-1]
    if rank in (*_RANKS, "x") and suit in (*suits, "x"):
        return frozenset(
            Card.of(r, s)
            for r in (_RANKS.values() if rank == "x" else [_RANKS[rank]])
            for s in (Suit if suit == "x" else [suits[suit]])
        )
    if plain in ("r", "l") or (rank in (*_RANKS, "x") and suit in "tng"):
        raise Unreadable(f"{key}: the calls do not tell which card {shown(word)} is; give its suit")
    raise Unreadable(
        f"{key}: {shown(word)} is not a card; write a rank (7 8 9 T J Q K A) and a suit "
        "(c d h s) as in Js, or B for the joker, or Xx for a card that is not known"
    )
