/** A gRPC server whose every call follows a script, and the events for scripts to send. */

import { on } from "node:events";
import { promisify } from "node:util";
import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { Server, ServerCredentials, type ServerDuplexStream, type status } from "@grpc/grpc-js";
import * as arbiter from "../src/generated/euchre_arena/v1/arbiter_pb";
import { Card } from "../src/generated/euchre_arena/v1/cards_pb";
import { ActionKind, LonerLead, Phase } from "../src/generated/euchre_arena/v1/game_pb";

const rules = { players: 4, deck: 24, target: 10, lonerLead: LonerLead.LEFT_OF_DEALER };

export const event = (event: MessageInitShape<typeof arbiter.EventSchema>["event"]) =>
  create(arbiter.EventSchema, { event });
export const welcome = (giveUpAfterMs = 0) =>
  event({ case: "welcome", value: { giveUpAfterMs, limits: { noteCharacters: 5 } } });
export const started = (gameId: string) => event({ case: "gameStarted", value: { gameId, rules } });
export const ended = (gameId: string) => event({ case: "gameEnded", value: { gameId, won: true } });

export function turn(gameId: string, id: number, change = (_: arbiter.Turn) => {}): arbiter.Event {
  const value = create(arbiter.TurnSchema, {
    id: BigInt(id),
    gameId,
    rules,
    phase: Phase.FIRST_ROUND,
    upcard: Card.NINE_OF_HEARTS,
    legalActions: [{ kind: ActionKind.PASS }, { kind: ActionKind.ORDER_UP }],
  });
  change(value);
  return event({ case: "turn", value });
}

export interface Peer {
  authorization: unknown;
  hello: arbiter.Hello | undefined;
  send(...events: arbiter.Event[]): void;
  read(): Promise<arbiter.PlayRequest>;
  end(code?: status, details?: string): void;
}

export type Script = (peer: Peer) => unknown;

/** The first call follows the first script, and so on. The last script takes all further calls. */
export async function serve(scripts: Script[], address = "127.0.0.1:0") {
  const server = new Server();
  const peers: Peer[] = [];
  const play = async (call: ServerDuplexStream<arbiter.PlayRequest, arbiter.Event[]>) => {
    const requests = on(call, "data");
    const read = async () => (await requests.next()).value[0] as arbiter.PlayRequest;
    const peer: Peer = {
      authorization: call.metadata.get("authorization")[0],
      hello: (await read()).hello,
      send: (...events) => call.write(events),
      read,
      end: (code, details) => (code ? call.emit("error", { code, details }) : call.end()),
    };
    await scripts[Math.min(peers.push(peer), scripts.length) - 1]?.(peer);
  };
  const { PlayRequestSchema, PlayResponseSchema } = arbiter;
  server.register(
    "/euchre_arena.v1.ArbiterService/Play",
    play,
    (events: arbiter.Event[]) =>
      Buffer.from(toBinary(PlayResponseSchema, create(PlayResponseSchema, { events }))),
    (bytes) => fromBinary(PlayRequestSchema, bytes),
    "bidi",
  );
  const port = await promisify(server.bindAsync.bind(server))(
    address,
    ServerCredentials.createInsecure(),
  );
  return { port, peers, stop: () => server.forceShutdown() };
}
