/** What trump does to a card's suit and strength. */

import { type Card, printedSuit, Rank, rankOf, type Suit } from "./cards";

const TRUMP_BONUS = 20;
const BOWERS: Record<Suit, { right: Card; left: Card }> = {
  clubs: { right: "J♣", left: "J♠" },
  diamonds: { right: "J♦", left: "J♥" },
  hearts: { right: "J♥", left: "J♦" },
  spades: { right: "J♠", left: "J♣" },
};

export function rightBower(trump: Suit): Card {
  return BOWERS[trump].right;
}

export function leftBower(trump: Suit): Card {
  return BOWERS[trump].left;
}

/** The suit that a card follows: trump for the left bower and the joker, else the printed one. */
export function suitOf(card: Card, trump?: Suit): Suit {
  return trump && (card === "Joker" || card === leftBower(trump)) ? trump : printedSuit(card);
}

/**
 * A number that orders cards, with every trump above every other card.
 *
 * Given the suit led, a card that neither follows nor trumps is 0, as it cannot win the trick.
 */
export function strength(card: Card, trump?: Suit, led?: Suit): number {
  const suit = suitOf(card, trump);
  if (suit !== trump) return !led || suit === led ? rankOf(card) : 0;
  if (card === "Joker") return TRUMP_BONUS + Rank.Ace + 3;
  if (card === rightBower(trump)) return TRUMP_BONUS + Rank.Ace + 2;
  if (card === leftBower(trump)) return TRUMP_BONUS + Rank.Ace + 1;
  return TRUMP_BONUS + rankOf(card);
}
