/** The moves that a seat can make. */

import type { Card, Suit } from "./cards";

export type Action =
  /** Decline to make trump, or to defend alone. */
  | { readonly kind: "pass" }
  /** Make the upcard's suit trump. */
  | { readonly kind: "orderUp"; readonly alone: boolean }
  /** Make trump in the second round. */
  | { readonly kind: "nameTrump"; readonly suit: Suit; readonly alone: boolean }
  /** Put a card away after taking the upcard. */
  | { readonly kind: "discard"; readonly card: Card }
  /** Play without a partner against a lone maker. */
  | { readonly kind: "defendAlone" }
  /** Play a card to the trick. */
  | { readonly kind: "play"; readonly card: Card }
  /** Newer than this SDK. To choose it, return the very object in `legalActions`. */
  | { readonly kind: "unknown" };

/** An action in the table's words, such as "order it up alone" or "play J♠". */
export function describeAction(action: Action): string {
  switch (action.kind) {
    case "pass":
      return "pass";
    case "orderUp":
      return action.alone ? "order it up alone" : "order it up";
    case "nameTrump":
      return `name ${action.suit}${action.alone ? " alone" : ""}`;
    case "defendAlone":
      return "defend alone";
    case "discard":
    case "play":
      return `${action.kind} ${action.card}`;
    case "unknown":
      return "take an action that is newer than this SDK";
  }
}
