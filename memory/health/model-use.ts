import { z } from "zod";
import { seesAll } from "../../access/caller.js";
import { addDays, dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import { backlogOf } from "../../promoters/lessons/backlog.js";
import { hasWriter } from "../lookup.js";
import { defineOperation } from "../operation.js";

const spentSchema = z.object({
  tokens: z.number(),
  costUsd: z.number().optional().describe("Absent if the model stated no price."),
});

export const modelUse = defineOperation({
  summary: "What it has cost to have a language model read sessions, and how many are still to be read.",
  access: "read",
  input: z.object({}),
  output: z.object({
    isReading: z.boolean().describe("A writer is set, and may read sessions."),
    today: spentSchema,
    last30Days: spentSchema,
    total: spentSchema,
    sessions: z.object({ read: z.int(), waiting: z.int(), givenUp: z.int() }),
  }),
  run(session) {
    const { indexes, caller } = session;
    if (!seesAll(caller)) throw new StillroomError("forbidden", "Only a token that sees every note may ask that.");
    const now = new Date();
    const readings = indexes.metadata.events({ event: "read" });
    const spentSince = (day: string): z.output<typeof spentSchema> => {
      const some = readings.filter(({ time }) => dayOf(new Date(time)) >= day);
      const costs = some.flatMap(({ costUsd }) => costUsd ?? []);
      return { tokens: sum(some.map(({ tokens }) => tokens)), costUsd: costs.length > 0 ? sum(costs) : undefined };
    };
    const { read, waiting, givenUp } = backlogOf(indexes, now);
    return {
      isReading: hasWriter(session) && indexes.settings.promote.readSessions,
      today: spentSince(dayOf(now)),
      last30Days: spentSince(addDays(dayOf(now), -29)),
      total: spentSince(""),
      sessions: { read, waiting: waiting.length, givenUp },
    };
  },
});

const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);
