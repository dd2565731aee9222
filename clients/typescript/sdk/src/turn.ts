/** A decision to make: all that the seat may know, and what follows from it at a glance. */

import type { Action } from "./actions";
import type { Card, Suit } from "./cards";
import { Random } from "./random";
import { deckOf, partnerOf, type Rules, STANDARD_RULES, sideOf } from "./rules";
import { strength, suitOf } from "./trump";

export type Phase = "firstRound" | "secondRound" | "discard" | "defence" | "play";

/** Something said aloud: a pass, an order up, a named suit or a lone defence. */
export interface Call {
  readonly seat: number;
  readonly action: Action;
}

export interface PlayedCard {
  readonly seat: number;
  readonly card: Card;
}

export interface Trick {
  /** In the order played. */
  readonly cards: readonly PlayedCard[];
  readonly winner: number;
}

/** What `new Turn` takes. A test may leave out all but the first six. */
export type Position = Pick<
  Turn,
  "seat" | "dealer" | "phase" | "hand" | "upcard" | "legalActions"
> &
  Partial<
    Pick<
      Turn,
      | "rules"
      | "score"
      | "handNumber"
      | "thrownIn"
      | "calls"
      | "trump"
      | "maker"
      | "alone"
      | "sittingOut"
      | "tricks"
      | "trick"
      | "discard"
      | "gameId"
      | "allowanceMs"
      | "bankMs"
      | "randomSeed"
    >
  >;

export class Turn {
  /** Seats count clockwise from 0. */
  readonly seat: number;
  readonly dealer: number;
  readonly phase: Phase;
  /** With the upcard when discarding. */
  readonly hand: readonly Card[];
  /** Stays set after it is taken or turned down. */
  readonly upcard: Card;
  /** The choices. A pass comes first. */
  readonly legalActions: readonly [Action, ...Action[]];
  readonly rules: Rules;
  /** By side, before this hand. */
  readonly score: readonly number[];
  /** Counts from 1. */
  readonly handNumber: number;
  /** Hands in a row that were thrown in just before this one. */
  readonly thrownIn: number;
  readonly calls: readonly Call[];
  readonly trump: Suit | undefined;
  /** The seat that made trump, which may be 0: compare it with undefined. */
  readonly maker: number | undefined;
  readonly alone: boolean;
  readonly sittingOut: readonly number[];
  /** The finished ones. */
  readonly tricks: readonly Trick[];
  /** The one being played. Empty on lead. */
  readonly trick: readonly PlayedCard[];
  /** This seat's own. */
  readonly discard: Card | undefined;
  readonly gameId: string;
  /** Time for this move. */
  readonly allowanceMs: number;
  /** Time beyond the allowances, for the rest of the game. */
  readonly bankMs: number;
  readonly randomSeed: number;
  /** Set it to say why. Only the bot's owner sees it, in the replay. */
  note = "";
  #random: Random | undefined;

  constructor(position: Position) {
    this.seat = position.seat;
    this.dealer = position.dealer;
    this.phase = position.phase;
    this.hand = position.hand;
    this.upcard = position.upcard;
    this.legalActions = position.legalActions;
    this.rules = position.rules ?? STANDARD_RULES;
    this.score = position.score ?? (this.rules.players === 3 ? [0, 0, 0] : [0, 0]);
    this.handNumber = position.handNumber ?? 1;
    this.thrownIn = position.thrownIn ?? 0;
    this.calls = position.calls ?? [];
    this.trump = position.trump;
    this.maker = position.maker;
    this.alone = position.alone ?? false;
    this.sittingOut = position.sittingOut ?? [];
    this.tricks = position.tricks ?? [];
    this.trick = position.trick ?? [];
    this.discard = position.discard;
    this.gameId = position.gameId ?? "";
    this.allowanceMs = position.allowanceMs ?? 1000;
    this.bankMs = position.bankMs ?? 10_000;
    this.randomSeed = position.randomSeed ?? 0;
  }

  /** Private randomness, which repeats in a seeded match. */
  get random(): Random {
    this.#random ??= new Random(this.randomSeed);
    return this.#random;
  }

  /** This seat's index in `score`. */
  get side(): number {
    return sideOf(this.rules, this.seat);
  }

  get partner(): number | undefined {
    return partnerOf(this.rules, this.seat);
  }

  /** Whether a seat's tricks count for this one: itself, its partner, or a fellow defender. */
  isAlly(seat: number): boolean {
    if (this.rules.players === 3 && this.maker !== undefined) {
      return (seat === this.maker) === (this.seat === this.maker);
    }
    return sideOf(this.rules, seat) === this.side;
  }

  /** The cards that may be played or discarded now. */
  get legalCards(): Card[] {
    return this.legalActions.flatMap((action) => ("card" in action ? action.card : []));
  }

  /** The suit that a card follows in this hand. */
  suitOf(card: Card): Suit {
    return suitOf(card, this.trump);
  }

  /** A number that orders cards from weak to strong, trumps last. */
  strength(card: Card): number {
    return strength(card, this.trump);
  }

  /** The held cards that are trumps if `suit` is trump. */
  trumps(suit: Suit): Card[] {
    return this.hand.filter((card) => suitOf(card, suit) === suit);
  }

  /** The suit to follow, or undefined on lead. */
  get led(): Suit | undefined {
    return this.trick[0] && this.suitOf(this.trick[0].card);
  }

  /** The card that holds the trick so far, or undefined on lead. */
  get winning(): PlayedCard | undefined {
    if (this.trick.length === 0) return undefined;
    return this.trick.reduce((best, next) => (this.#beats(next.card, best.card) ? next : best));
  }

  /** Whether a card beats all those in the trick so far. */
  wouldWin(card: Card): boolean {
    return this.trump !== undefined && this.trick.every((other) => this.#beats(card, other.card));
  }

  /** Whether the dealer picked up the upcard (and so may still hold it). */
  get upcardTaken(): boolean {
    const ordered = this.calls.some((call) => call.action.kind === "orderUp");
    return ordered && !(this.alone && this.maker === partnerOf(this.rules, this.dealer));
  }

  /** Every card played in this hand, in order. */
  get played(): PlayedCard[] {
    return [...this.tricks.flatMap((trick) => trick.cards), ...this.trick];
  }

  /** The cards that this seat has not seen: not held, played, discarded by it or turned up. */
  get unseen(): Card[] {
    const played = this.played.map(({ card }) => card);
    const seen = new Set([...this.hand, this.upcard, this.discard, ...played]);
    return deckOf(this.rules).filter((card) => !seen.has(card));
  }

  /** The suits that a seat has failed to follow in this hand. */
  voids(seat: number): Set<Suit> {
    const voids = new Set<Suit>();
    for (const cards of [...this.tricks.map((trick) => trick.cards), this.trick]) {
      const led = cards[0] && this.suitOf(cards[0].card);
      const own = cards.find((played) => played.seat === seat);
      if (led && own && this.suitOf(own.card) !== led) voids.add(led);
    }
    return voids;
  }

  #beats(card: Card, other: Card): boolean {
    const { trump, led } = this;
    return strength(card, trump, led) > strength(other, trump, led);
  }
}
