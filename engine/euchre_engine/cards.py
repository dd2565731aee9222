"""Suits, ranks and cards, printed and parsed as a player writes them."""

import re
from enum import IntEnum


class _Printed(IntEnum):
    """An IntEnum formats as its number. These format as they print."""

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class Suit(_Printed):
    CLUBS = 1
    DIAMONDS = 2
    HEARTS = 3
    SPADES = 4

    def __str__(self) -> str:
        return "♣♦♥♠"[self - 1]

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def next(self) -> "Suit":
        """The other suit of this colour, which lends the left bower."""
        return Suit(5 - self)


class Rank(_Printed):
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13
    ACE = 14
    JOKER = 15

    def __str__(self) -> str:
        return ("7", "8", "9", "10", "J", "Q", "K", "A", "Joker")[self - 7]


class Card(_Printed):
    """A card, numbered 16 * suit + rank as in the protocol.

    `suit` is the printed suit; `suit_of` gives the suit under trump. The joker counts as a printed
    spade, because that is the suit it proposes when turned up.
    """

    SEVEN_OF_CLUBS = 23
    EIGHT_OF_CLUBS = 24
    NINE_OF_CLUBS = 25
    TEN_OF_CLUBS = 26
    JACK_OF_CLUBS = 27
    QUEEN_OF_CLUBS = 28
    KING_OF_CLUBS = 29
    ACE_OF_CLUBS = 30
    SEVEN_OF_DIAMONDS = 39
    EIGHT_OF_DIAMONDS = 40
    NINE_OF_DIAMONDS = 41
    TEN_OF_DIAMONDS = 42
    JACK_OF_DIAMONDS = 43
    QUEEN_OF_DIAMONDS = 44
    KING_OF_DIAMONDS = 45
    ACE_OF_DIAMONDS = 46
    SEVEN_OF_HEARTS = 55
    EIGHT_OF_HEARTS = 56
    NINE_OF_HEARTS = 57
    TEN_OF_HEARTS = 58
    JACK_OF_HEARTS = 59
    QUEEN_OF_HEARTS = 60
    KING_OF_HEARTS = 61
    ACE_OF_HEARTS = 62
    SEVEN_OF_SPADES = 71
    EIGHT_OF_SPADES = 72
    NINE_OF_SPADES = 73
    TEN_OF_SPADES = 74
    JACK_OF_SPADES = 75
    QUEEN_OF_SPADES = 76
    KING_OF_SPADES = 77
    ACE_OF_SPADES = 78
    JOKER = 79

    def __init__(self, number: int) -> None:
        self.suit = Suit(number // 16)
        self.rank = Rank(number % 16)

    def __str__(self) -> str:
        return "Joker" if self is Card.JOKER else f"{self.rank}{self.suit}"

    @staticmethod
    def of(rank: Rank, suit: Suit) -> "Card":
        return Card(16 * suit + rank)

    @staticmethod
    def parse(text: str) -> "Card":
        """Read `Js`, `JS`, `J♠`, `10h`, `Th` or `Joker`."""
        card = _SPELLINGS.get(_IGNORED.sub("", text).lower())
        if card is None:
            raise ValueError(
                f"{text!r} is not a card: write a rank (7 8 9 10 T J Q K A) and a suit "
                "(c d h s, or ♣ ♦ ♥ ♠), as in Js or 10♥, or Joker"
            )
        return card


def parse_cards(text: str) -> tuple[Card, ...]:
    """Read cards parted by spaces or commas."""
    return tuple(Card.parse(word) for word in re.findall(r"[^\s,\ufeff]+", text))


def _spellings() -> dict[str, Card]:
    spellings = {"joker": Card.JOKER}
    for card in Card:
        if card is not Card.JOKER:
            ranks = ["10", "t"] if card.rank is Rank.TEN else [str(card.rank).lower()]
            suits = [card.suit.word[0], str(card.suit), "♧♢♡♤"[card.suit - 1]]
            spellings |= {rank + suit: card for rank in ranks for suit in suits}
    return spellings


_SPELLINGS = _spellings()
# Phones follow a suit symbol with a variation selector, and editors may lead with a BOM.
_IGNORED = re.compile(r"[\s\ufe0e\ufe0f\ufeff]")
