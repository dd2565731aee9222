import assert from "node:assert/strict";
import { test } from "node:test";
import { type Card, deckOf, type PlayedCard, rankOf, SUITS, type Suit, suitOf } from "../src";
import { actionMessage, readTurn } from "../src/messages";
import { SAMPLES } from "./samples";

const suit = (name: Suit) => SUITS.indexOf(name) + 1;
const card = (name: Card) => 16 * suit(suitOf(name)) + rankOf(name);
const played = (one: PlayedCard) => ({ seat: one.seat, card: card(one.card) });

test("the helpers give the engine's answers", () => {
  assert.ok(SAMPLES.length > 0);
  for (const { message, answers } of SAMPLES) {
    const turn = readTurn(message);
    const ours = {
      side: turn.side,
      partner: turn.partner ?? null,
      legal_cards: turn.legalCards.map(card),
      led: turn.led ? suit(turn.led) : null,
      winning: turn.winning ? played(turn.winning) : null,
      upcard_taken: turn.upcardTaken,
      played: turn.played.map(played),
      unseen: turn.unseen.map(card),
      trumps: SUITS.map((each) => ({ suit: suit(each), cards: turn.trumps(each).map(card) })),
      cards: deckOf(turn.rules).map((each) => ({
        card: card(each),
        text: each,
        suit_of: suit(turn.suitOf(each)),
        strength: turn.strength(each),
        would_win: turn.wouldWin(each),
      })),
      seats: Array.from({ length: turn.rules.players }, (_, seat) => ({
        seat,
        is_ally: turn.isAlly(seat),
        voids: [...turn.voids(seat)].map(suit).sort(),
      })),
    };
    assert.deepEqual(ours, answers);
  }
});

test("an action that was read is written as it came", () => {
  for (const { message } of SAMPLES) {
    assert.deepEqual(readTurn(message).legalActions.map(actionMessage), message.legalActions);
  }
});
