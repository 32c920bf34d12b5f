import { z } from "zod";
import { seesAll } from "../access/caller.js";
import { StillroomError } from "../notes/errors.js";
import { loadSettings } from "../notes/settings/load.js";
import { defineOperation } from "./operation.js";

export const reload = defineOperation({
  summary: "Read the settings again. If they have a mistake, the old ones stay in force.",
  access: "write",
  input: z.object({}),
  output: z.object({
    changed: z.array(z.string()).describe("The top-level settings that differ."),
    needsRestart: z.boolean().describe("An address or port changed, which a running service cannot take up."),
  }),
  run({ indexes, caller }) {
    if (!seesAll(caller)) throw new StillroomError("forbidden", "Only a token that sees every note may reload.");
    const former = indexes.settings;
    const fresh = loadSettings(former.env);
    const before = new Map(Object.entries(former).map(([key, value]) => [key, JSON.stringify(value)]));
    const changed = Object.entries(fresh).flatMap(([key, value]) =>
      before.get(key) === JSON.stringify(value) ? [] : key,
    );
    if (changed.length > 0) indexes.reopen(fresh);
    return { changed, needsRestart: changed.includes("ports") || fresh.server.host !== former.server.host };
  },
});
