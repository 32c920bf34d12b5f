import { json } from "node:stream/consumers";
import type { Caller } from "../access/caller.js";
import { dialectNamed } from "../compat/table.js";
import type { Settings } from "../notes/settings/load.js";
import { workThroughRuns } from "../schedules/worker.js";

await workThroughRuns((await json(process.stdin)) as Settings, async (indexes, progress) => {
  const { dialect: name = "", caller } = progress.run.followUp ?? {};
  const { dialect } = await dialectNamed(name).load();
  await dialect.finishSleep?.({ indexes, caller: caller as Caller }, progress);
});
