import { run } from "euchre-sdk";
import { decide } from "./strategy";

await run(decide);
