/** The form of Euchre being played. */

import { CARDS, type Card, Rank, rankOf } from "./cards";

export interface Rules {
  /** 2, 3 or 4. */
  readonly players: number;
  /** Cards without the joker: 24, 28 or 32. */
  readonly deck: number;
  /** The joker is added as the highest trump. */
  readonly joker: boolean;
  /** Points that win the game. */
  readonly target: number;
  /** The dealer may discard the upcard just taken. */
  readonly discardUpcard: boolean;
  /** The dealer may not pass in the second round. */
  readonly stickTheDealer: boolean;
  /** A defender may play alone against a lone maker. */
  readonly defendAlone: boolean;
  /** The dealer's partner may order up only alone. */
  readonly canadianLoner: boolean;
  /** Who leads when the maker is alone. */
  readonly lonerLead: "leftOfDealer" | "leftOfLoner";
}

export const STANDARD_RULES: Rules = Object.freeze({
  players: 4,
  deck: 24,
  joker: false,
  target: 10,
  discardUpcard: true,
  stickTheDealer: false,
  defendAlone: false,
  canadianLoner: false,
  lonerLead: "leftOfDealer",
});

/** The cards in play under these rules, by suit and then by rank. */
export function deckOf(rules: Rules): Card[] {
  const lowest = Rank.Ace + 1 - rules.deck / 4;
  return CARDS.filter((card) => (card === "Joker" ? rules.joker : rankOf(card) >= lowest));
}

export function sideOf(rules: Rules, seat: number): number {
  return rules.players === 4 ? seat % 2 : seat;
}

export function partnerOf(rules: Rules, seat: number): number | undefined {
  return rules.players === 4 ? (seat + 2) % 4 : undefined;
}
