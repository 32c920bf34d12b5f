import { json } from "node:stream/consumers";
import type { Settings } from "../../notes/settings/load.js";
import { workThroughRuns } from "./work.js";

await workThroughRuns((await json(process.stdin)) as Settings);
