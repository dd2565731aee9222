/** The positions, with the engine's answers, to which every SDK is held. */

import { readFileSync } from "node:fs";
import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import { TurnSchema } from "../src/generated/euchre_arena/v1/arbiter_pb";

const file = new URL("../../../samples.json", import.meta.url);
const samples: { turn: JsonValue; answers: unknown }[] = JSON.parse(readFileSync(file, "utf8"));

export const SAMPLES = samples.map(({ turn, answers }) => ({
  message: fromJson(TurnSchema, turn),
  answers,
}));
