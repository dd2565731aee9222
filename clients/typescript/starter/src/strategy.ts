/** Plays like house:novice. Each function says what a better player would do. */

import { type Action, type Card, Rank, rankOf, type Suit, suitOf, type Turn } from "euchre-sdk";

export function decide(turn: Turn): Action {
  switch (turn.phase) {
    case "play":
      return { kind: "play", card: turn.led ? follow(turn) : lead(turn) };
    case "discard":
      // Better: discard a suit's only card, so that you can trump that suit.
      return { kind: "discard", card: lowest(turn, turn.legalCards) };
    default:
      return bid(turn);
  }
}

/** Make trump on a bower and two more trumps. Better: count aces, and go alone when strong. */
function bid(turn: Turn): Action {
  let choice = turn.legalActions[0]; // a pass, unless this is a stuck dealer
  let most = 0;
  const stuck = choice.kind === "nameTrump";
  for (const call of turn.legalActions) {
    if ((call.kind !== "orderUp" && call.kind !== "nameTrump") || call.alone) continue;
    const trumps = trumpsIf(turn, call.kind === "nameTrump" ? call.suit : suitOf(turn.upcard));
    const bower = trumps.some((card) => rankOf(card) === Rank.Jack || card === "Joker");
    if ((stuck || (bower && trumps.length >= 3)) && trumps.length > most) {
      choice = call;
      most = trumps.length;
    }
  }
  return choice;
}

function trumpsIf(turn: Turn, suit: Suit): Card[] {
  const picksUp = turn.phase === "firstRound" && turn.seat === turn.dealer;
  return picksUp ? [...turn.trumps(suit), turn.upcard] : turn.trumps(suit);
}

/** Makers lead high, defenders their best plain card. Better: mind `turn.unseen`. */
function lead(turn: Turn): Card {
  const making = turn.maker !== undefined && turn.isAlly(turn.maker);
  const plain = turn.legalCards.filter((card) => turn.suitOf(card) !== turn.trump);
  return highest(turn, making || plain.length === 0 ? turn.legalCards : plain);
}

/** Win cheaply, unless an ally is winning. Better: think of who is still to play. */
function follow(turn: Turn): Card {
  const allyWins = turn.winning && turn.isAlly(turn.winning.seat);
  const winners = turn.legalCards.filter((card) => turn.wouldWin(card));
  return lowest(turn, allyWins || winners.length === 0 ? turn.legalCards : winners);
}

// Cards come by suit, so between equal ranks clubs count as the lowest and spades as the highest.
function lowest(turn: Turn, cards: Card[]): Card {
  return cards.reduce((low, card) => (turn.strength(card) < turn.strength(low) ? card : low));
}

function highest(turn: Turn, cards: Card[]): Card {
  return cards.reduce((high, card) => (turn.strength(card) >= turn.strength(high) ? card : high));
}
