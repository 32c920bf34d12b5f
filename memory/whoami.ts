import { z } from "zod";
import { seesAll } from "../access/caller.js";
import { commandName } from "../notes/command.js";
import { defineOperation } from "./operation.js";

export const whoami = defineOperation({
  summary: "What the caller's token may do. It reads no note, so it is a cheap way to check a token.",
  access: "read",
  input: z.object({}),
  output: z.object({
    mayWrite: z.boolean(),
    seesAll: z.boolean().describe("No note is hidden from it."),
    command: z
      .string()
      .optional()
      .describe("What to type for `stillroom` on the service's machine. Only with `seesAll`."),
  }),
  run: ({ indexes, caller }) => ({
    mayWrite: caller.mayWrite,
    seesAll: seesAll(caller),
    command: seesAll(caller) ? commandName(indexes.settings.env) : undefined,
  }),
});
