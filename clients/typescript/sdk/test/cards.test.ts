import assert from "node:assert/strict";
import { test } from "node:test";
import { leftBower, parseCard, parseCards, Random, rightBower, strength } from "../src";

test("cards parse as people write them", () => {
  const cards = parseCards("\ufeffJs, TH 10♥\r\nq♢ A♣\ufe0f joker");
  assert.deepEqual(cards, ["J♠", "10♥", "10♥", "Q♦", "A♣", "Joker"]);
  assert.throws(() => parseCard("6h"), /"6h" is not a card/);
});

test("the bowers are the jacks of trump's colour", () => {
  assert.deepEqual([rightBower("hearts"), leftBower("hearts")], ["J♥", "J♦"]);
});

test("a card that neither follows nor trumps has no strength", () => {
  assert.equal(strength("A♠", "hearts", "clubs"), 0);
  assert.equal(strength("9♣", "hearts", "clubs"), 9);
});

test("randomness follows from all of the seed", () => {
  const first = (seed: number) => new Random(seed).next();
  assert.equal(first(7), first(7));
  assert.equal(new Set([7, 8, 7 + 2 ** 32, 7 + 2 ** 52].map(first)).size, 4);
});

test("every order of a shuffle is as likely as the next, across neighbouring seeds", () => {
  const counts = new Map<string, number>();
  for (let seed = 0; seed < 6000; seed++) {
    const order = new Random(seed).shuffled([1, 2, 3]).join();
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  assert.equal(counts.size, 6);
  for (const count of counts.values()) assert.ok(Math.abs(count - 1000) < 100, `${count}`);
});
