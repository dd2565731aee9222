/** Suits, ranks and cards, written and parsed as a player writes them. */

export const SUITS = ["clubs", "diamonds", "hearts", "spades"] as const;
export type Suit = (typeof SUITS)[number];

export const Rank = {
  Seven: 7,
  Eight: 8,
  Nine: 9,
  Ten: 10,
  Jack: 11,
  Queen: 12,
  King: 13,
  Ace: 14,
  Joker: 15,
} as const;
export type Rank = (typeof Rank)[keyof typeof Rank];

const FACES = ["7", "8", "9", "10", "J", "Q", "K", "A"] as const;
const SYMBOLS = { clubs: "♣", diamonds: "♦", hearts: "♥", spades: "♠" } as const;
const OUTLINES = { clubs: "♧", diamonds: "♢", hearts: "♡", spades: "♤" } as const;

/** A card is its own name, such as "J♠", so it prints, compares with === and keys a Map. */
export type Card = `${(typeof FACES)[number]}${(typeof SYMBOLS)[Suit]}` | "Joker";

const PRINTED = {} as Record<Card, { suit: Suit; rank: Rank }>;
const SPELLINGS = new Map<string, Card>([["joker", "Joker"]]);
for (const suit of SUITS) {
  for (const [index, face] of FACES.entries()) {
    const card: Card = `${face}${SYMBOLS[suit]}`;
    PRINTED[card] = { suit, rank: (Rank.Seven + index) as Rank };
    for (const rank of face === "10" ? ["10", "t"] : [face.toLowerCase()]) {
      for (const mark of [suit[0], SYMBOLS[suit], OUTLINES[suit]]) SPELLINGS.set(rank + mark, card);
    }
  }
}
// The joker counts as a printed spade, because that is the suit it proposes when turned up.
PRINTED.Joker = { suit: "spades", rank: Rank.Joker };

/** Every card of the largest deck, in the protocol's order. */
export const CARDS = Object.keys(PRINTED) as readonly Card[];

export function rankOf(card: Card): Rank {
  return PRINTED[card].rank;
}

export function printedSuit(card: Card): Suit {
  return PRINTED[card].suit;
}

/** Reads `Js`, `JS`, `J♠`, `10h`, `Th` or `Joker`. */
export function parseCard(text: string): Card {
  // Phones follow a suit symbol with a variation selector. `\s` covers a BOM.
  const card = SPELLINGS.get(text.replace(/\s|\ufe0e|\ufe0f/g, "").toLowerCase());
  if (!card) {
    throw new RangeError(
      `${JSON.stringify(text)} is not a card: write a rank (7 8 9 10 T J Q K A) and a suit ` +
        "(c d h s, or ♣ ♦ ♥ ♠), as in Js or 10♥, or Joker",
    );
  }
  return card;
}

/** Reads cards parted by spaces or commas. */
export function parseCards(text: string): Card[] {
  return (text.match(/[^\s,]+/g) ?? []).map(parseCard);
}
