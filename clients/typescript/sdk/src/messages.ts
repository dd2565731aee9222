/** The one translation between the SDK's values and the protocol's messages. */

import { create } from "@bufbuild/protobuf";
import type { Action } from "./actions";
import type { GameEnded, GameStarted, HandEnded } from "./bot";
import { CARDS, type Card, printedSuit, rankOf, SUITS, type Suit } from "./cards";
import type * as arbiter from "./generated/euchre_arena/v1/arbiter_pb";
import * as game from "./generated/euchre_arena/v1/game_pb";
import type { Rules } from "./rules";
import { type Call, type Phase, type PlayedCard, type Trick, Turn } from "./turn";

/** Thrown by the readers for a card, phase or rule that is newer than this SDK. */
export class TooNew extends Error {}

const suitNumber = (suit: Suit) => SUITS.indexOf(suit) + 1;
const cardNumber = (card: Card) => 16 * suitNumber(printedSuit(card)) + rankOf(card);

const SUIT_BY_NUMBER = new Map(SUITS.map((suit) => [suitNumber(suit), suit]));
const CARD_BY_NUMBER = new Map(CARDS.map((card) => [cardNumber(card), card]));
const PHASES = new Map<number, Phase>([
  [game.Phase.FIRST_ROUND, "firstRound"],
  [game.Phase.SECOND_ROUND, "secondRound"],
  [game.Phase.DISCARD, "discard"],
  [game.Phase.DEFENCE, "defence"],
  [game.Phase.PLAY, "play"],
]);
const LONER_LEADS = new Map<number, Rules["lonerLead"]>([
  [game.LonerLead.LEFT_OF_DEALER, "leftOfDealer"],
  [game.LonerLead.LEFT_OF_LONER, "leftOfLoner"],
]);

/** The message for an action, or undefined for whatever else untyped code may have returned. */
export function actionMessage(action: Action | undefined): game.Action | undefined {
  const { ActionKind, ActionSchema } = game;
  switch (action?.kind) {
    case "pass":
      return create(ActionSchema, { kind: ActionKind.PASS });
    case "orderUp":
      return create(ActionSchema, { kind: ActionKind.ORDER_UP, alone: Boolean(action.alone) });
    case "nameTrump": {
      const suit = suitNumber(action.suit);
      if (!suit) return undefined;
      const alone = Boolean(action.alone);
      return create(ActionSchema, { kind: ActionKind.NAME_TRUMP, suit, alone });
    }
    case "defendAlone":
      return create(ActionSchema, { kind: ActionKind.DEFEND_ALONE });
    case "discard":
    case "play": {
      if (!CARDS.includes(action.card)) return undefined;
      const kind = action.kind === "play" ? ActionKind.PLAY : ActionKind.DISCARD;
      return create(ActionSchema, { kind, card: cardNumber(action.card) });
    }
    default:
      return undefined;
  }
}

/** Whether two actions agree in the fields that this SDK knows. */
export function sameAction(a: game.Action, b: game.Action): boolean {
  return a.kind === b.kind && a.card === b.card && a.suit === b.suit && a.alone === b.alone;
}

export function readAction(message: game.Action | undefined): Action {
  switch (message?.kind) {
    case game.ActionKind.PASS:
      return { kind: "pass" };
    case game.ActionKind.ORDER_UP:
      return { kind: "orderUp", alone: message.alone };
    case game.ActionKind.NAME_TRUMP: {
      const suit = SUIT_BY_NUMBER.get(message.suit);
      return suit ? { kind: "nameTrump", suit, alone: message.alone } : { kind: "unknown" };
    }
    case game.ActionKind.DEFEND_ALONE:
      return { kind: "defendAlone" };
    case game.ActionKind.DISCARD:
    case game.ActionKind.PLAY: {
      const card = CARD_BY_NUMBER.get(message.card);
      const kind = message.kind === game.ActionKind.PLAY ? "play" : "discard";
      return card ? { kind, card } : { kind: "unknown" };
    }
    default:
      return { kind: "unknown" };
  }
}

export function readTurn(message: arbiter.Turn): Turn {
  const [first, ...others] = message.legalActions;
  return new Turn({
    seat: message.seat,
    dealer: message.dealer,
    phase: known(PHASES.get(message.phase)),
    hand: message.hand.map(readCard),
    upcard: readCard(message.upcard),
    legalActions: [readAction(known(first)), ...others.map(readAction)],
    rules: readRules(known(message.rules)),
    score: message.score,
    handNumber: message.handNumber,
    thrownIn: message.thrownIn,
    calls: message.calls.map(readCall),
    trump: readTrump(message.trump),
    maker: message.maker,
    alone: message.alone,
    sittingOut: message.sittingOut,
    tricks: message.tricks.map(readTrick),
    trick: message.trick.map(readPlayed),
    discard: message.discard ? readCard(message.discard) : undefined,
    gameId: message.gameId,
    allowanceMs: message.allowanceMs,
    bankMs: message.bankMs,
    randomSeed: Number(message.randomSeed),
  });
}

export function readGameStarted(message: arbiter.GameStarted): GameStarted {
  const { gameId, seat, resumed } = message;
  return { gameId, seat, rules: readRules(known(message.rules)), resumed };
}

export function readHandEnded(message: arbiter.HandEnded): HandEnded {
  return {
    handNumber: message.handNumber,
    dealer: message.dealer,
    upcard: readCard(message.upcard),
    calls: message.calls.map(readCall),
    trump: readTrump(message.trump),
    maker: message.maker,
    alone: message.alone,
    sittingOut: message.sittingOut,
    tricks: message.tricks.map(readTrick),
    points: message.points,
    score: message.score,
  };
}

export function readGameEnded(message: arbiter.GameEnded): GameEnded {
  return {
    gameId: message.gameId,
    won: message.won,
    void: message.result?.ending === game.Ending.VOID,
    score: message.result?.score ?? [],
    players: message.players.map((player) => player.name),
    reason: message.result?.reason ?? "",
  };
}

function readRules(message: game.Rules): Rules {
  return {
    players: message.players,
    deck: message.deck,
    joker: message.joker,
    target: message.target,
    discardUpcard: message.discardUpcard,
    stickTheDealer: message.stickTheDealer,
    defendAlone: message.defendAlone,
    canadianLoner: message.canadianLoner,
    lonerLead: known(LONER_LEADS.get(message.lonerLead)),
  };
}

function readCard(number: number): Card {
  return known(CARD_BY_NUMBER.get(number));
}

function readTrump(number: number): Suit | undefined {
  return number ? known(SUIT_BY_NUMBER.get(number)) : undefined;
}

function readCall({ seat, action }: game.Call): Call {
  return { seat, action: readAction(action) };
}

function readPlayed({ seat, card }: game.PlayedCard): PlayedCard {
  return { seat, card: readCard(card) };
}

function readTrick({ cards, winner }: game.Trick): Trick {
  return { cards: cards.map(readPlayed), winner };
}

function known<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new TooNew();
  return value;
}
