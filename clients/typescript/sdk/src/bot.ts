/** What an author writes, and what it may be told besides its turns. */

import type { Action } from "./actions";
import type { Card, Suit } from "./cards";
import type { Rules } from "./rules";
import type { Call, Trick, Turn } from "./turn";

/** A bot without state. It serves many games at once. */
export type Decide = (turn: Turn) => Action | Promise<Action>;

/**
 * A bot with state. Each game gets its own object, which survives a reconnect.
 *
 * Any method may be async: a game's next call waits for it, while other games go on.
 */
export interface Bot {
  decide(turn: Turn): Action | Promise<Action>;
  gameStarted?(game: GameStarted): unknown;
  /** Hands that end while the bot is disconnected are not told. */
  handEnded?(hand: HandEnded): unknown;
  gameEnded?(game: GameEnded): unknown;
}

export type BotClass = new () => Bot;

export interface GameStarted {
  readonly gameId: string;
  readonly seat: number;
  readonly rules: Rules;
  /** The game began on an earlier connection. */
  readonly resumed: boolean;
}

export interface HandEnded {
  readonly handNumber: number;
  readonly dealer: number;
  readonly upcard: Card;
  readonly calls: readonly Call[];
  /** Undefined if the hand was thrown in. */
  readonly trump: Suit | undefined;
  readonly maker: number | undefined;
  readonly alone: boolean;
  readonly sittingOut: readonly number[];
  readonly tricks: readonly Trick[];
  /** By side. */
  readonly points: readonly number[];
  /** By side, after this hand. */
  readonly score: readonly number[];
}

export interface GameEnded {
  readonly gameId: string;
  readonly won: boolean;
  readonly void: boolean;
  /** By side. */
  readonly score: readonly number[];
  /** Their names, by seat. */
  readonly players: readonly string[];
  /** Of any forfeit, or why the game is void. */
  readonly reason: string;
}
