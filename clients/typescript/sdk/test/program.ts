/** A bot to run as a process. In the game "blocking" it holds the thread until its input has a byte. */

import { readSync } from "node:fs";
import { type Bot, run, type Turn } from "../src";

class First implements Bot {
  decide = (turn: Turn) => {
    if (turn.gameId === "slow") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    if (turn.gameId === "blocking") readSync(0, Buffer.alloc(1));
    return turn.legalActions[0];
  };
}

await run(First);
