/** Write a Euchre bot in TypeScript. What this file exports is the public API. */

export { type Action, describeAction } from "./actions";
export type { Bot, BotClass, Decide, GameEnded, GameStarted, HandEnded } from "./bot";
export { type Card, parseCard, parseCards, Rank, rankOf, SUITS, type Suit } from "./cards";
export type { RunOptions } from "./connection";
export { Random } from "./random";
export { deckOf, type Rules, STANDARD_RULES } from "./rules";
export { run } from "./run";
export { leftBower, rightBower, strength, suitOf } from "./trump";
export { type Call, type Phase, type PlayedCard, type Position, type Trick, Turn } from "./turn";
