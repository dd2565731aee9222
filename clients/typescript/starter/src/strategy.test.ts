import assert from "node:assert/strict";
import { test } from "node:test";
import { parseCard, parseCards, Turn } from "euchre-sdk";
import { decide } from "./strategy";

function firstToBid(hand: string, upcard: string): Turn {
  return new Turn({
    seat: 1,
    dealer: 0,
    phase: "firstRound",
    hand: parseCards(hand),
    upcard: parseCard(upcard),
    legalActions: [
      { kind: "pass" },
      { kind: "orderUp", alone: false },
      { kind: "orderUp", alone: true },
    ],
  });
}

test("it orders up on a bower and two more trumps", () => {
  assert.deepEqual(decide(firstToBid("Jd Ah 10h 9c 9s", "9h")), { kind: "orderUp", alone: false });
  assert.deepEqual(decide(firstToBid("Qh Ah 10h 9c 9s", "9h")), { kind: "pass" });
});
