import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { fileURLToPath } from "node:url";
import { status } from "@grpc/grpc-js";
import { run } from "../src";
import { ended, type Peer, serve, started, turn, welcome } from "./arbiter";

const PROGRAM = fileURLToPath(new URL("program.ts", import.meta.url));
const limited = { timeout: 60_000 };
const withSignals = { ...limited, skip: process.platform === "win32" };

/** Starts the program, and gives both its process and its connection. */
async function start(t: TestContext) {
  let connected = (_: Peer) => {};
  const peer = new Promise<Peer>((resolve) => {
    connected = resolve;
  });
  const { port, stop } = await serve([connected]);
  const bot = spawn(process.execPath, ["--import", "tsx", PROGRAM], {
    env: { ...process.env, EUCHRE_SERVER: `127.0.0.1:${port}`, EUCHRE_TOKEN: "key" },
  });
  t.after(() => {
    bot.kill("SIGKILL");
    stop();
  });
  const exit = Promise.all([once(bot, "exit").then(([code]) => code), text(bot.stderr)]);
  return { bot, exit, peer: await peer };
}

async function interruptInGame(bot: ChildProcess, peer: Peer, signal: NodeJS.Signals) {
  peer.send(welcome(), started("a"), turn("a", 1));
  await peer.read();
  bot.kill(signal);
  assert.equal((await peer.read()).leave, true);
}

test("the first signal leaves after the running games", withSignals, async (t) => {
  const { bot, peer, exit } = await start(t);
  await interruptInGame(bot, peer, "SIGTERM");
  peer.send(turn("a", 2));
  assert.ok((await peer.read()).decisions[0]?.action);
  peer.send(ended("a"));
  peer.end();
  assert.deepEqual(await exit, [0, "Finishing the running games. Ctrl-C again forfeits them.\n"]);
});

test("the second signal stops at once", withSignals, async (t) => {
  const { bot, peer, exit } = await start(t);
  await interruptInGame(bot, peer, "SIGINT");
  bot.kill("SIGINT");
  assert.equal((await exit)[0], 130);
});

test("a refusal is one line and a failing exit", limited, async (t) => {
  const { peer, exit } = await start(t);
  peer.end(status.UNAUTHENTICATED, "The token is wrong.");
  assert.deepEqual(await exit, [1, "The arena ended the connection: The token is wrong.\n"]);
});

test("a slow answer is sent before the next decision blocks the thread", limited, async (t) => {
  const { bot, peer } = await start(t);
  peer.send(welcome(), turn("quick", 1), turn("slow", 2), turn("blocking", 3));
  const answered: bigint[] = [];
  while (answered.length < 2)
    answered.push(...(await peer.read()).decisions.map((made) => made.turnId));
  assert.deepEqual(answered, [1n, 2n]);
  bot.stdin.end("x");
  assert.equal((await peer.read()).decisions[0]?.turnId, 3n);
});

test("run names a wrong argument", async () => {
  await assert.rejects(run({} as never), /a function, or a Bot class/);
  await assert.rejects(
    run((turn) => turn.legalActions[0], { maxTables: -1 }),
    /maxTables/,
  );
});
