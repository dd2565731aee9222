/** Times a decision through the SDK, beside a bare gRPC client that does the least possible. */

import { Client } from "@grpc/grpc-js";
import { Connection } from "../src/connection";
import { Reporter } from "../src/reporter";
import { Session } from "../src/session";
import { readSettings, type Settings } from "../src/settings";
import { event, serve, welcome } from "./arbiter";
import { SAMPLES } from "./samples";

const TURNS = 5000;
const turns = SAMPLES.map(({ message }) => event({ case: "turn", value: message }));

/** The median microseconds from sending a turn to reading its answer, one turn at a time. */
async function roundTrip(play: (settings: Settings) => Promise<void>): Promise<number> {
  const times: number[] = [];
  const { port, stop } = await serve([
    async (peer) => {
      peer.send(welcome());
      while (times.length < TURNS) {
        for (const turn of turns) {
          const began = performance.now();
          peer.send(turn);
          await peer.read();
          times.push(1000 * (performance.now() - began));
        }
      }
      peer.end();
    },
  ]);
  await play(readSettings({ EUCHRE_SERVER: `127.0.0.1:${port}`, EUCHRE_TOKEN: "key" }));
  stop();
  return Math.round(times.sort((a, b) => a - b)[times.length >> 1] ?? Number.NaN);
}

/** Decodes nothing, and answers the turns with empty requests. Its first stands for the hello. */
function bare({ target, credentials }: Settings): Promise<void> {
  const client = new Client(target, credentials);
  const same = (bytes: Buffer) => bytes;
  const call = client.makeBidiStreamRequest("/euchre_arena.v1.ArbiterService/Play", same, same);
  const write = () => call.write(Buffer.alloc(0));
  write();
  call.once("data", () => call.on("data", write));
  return new Promise((resolve) => call.on("end", () => resolve(client.close())));
}

function sdk(settings: Settings): Promise<void> {
  const reporter = new Reporter(console.error);
  const session = new Session(
    () => ({ decide: (turn) => ({ ...turn.legalActions[0] }) }),
    reporter,
  );
  return new Connection(settings, {}, session, reporter).keepPlaying();
}

// The first run only warms up the compiler.
await roundTrip(sdk);
const without = await roundTrip(bare);
const through = await roundTrip(sdk);
console.log(
  `Bare gRPC: ${without} µs. Through the SDK: ${through} µs, or ${through - without} µs more.`,
);
