import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { addDays, dayOf } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import type { Period } from "../../recall/period.js";
import { limitInput, scopeInput } from "../inputs.js";
import { notesIn } from "../lookup.js";
import { defineOperation, type Session } from "../operation.js";
import { projectNotices } from "../projects/find.js";
import { latestSessions, workSchema, worksIn } from "../resume/sessions.js";
import { periodOf } from "./when.js";

/** How many of the latest sessions are read for what they left open. */
const OPEN_DEPTH = 30;
/** How many sessions after a period are read, to see whether they took up what it left open. */
const FOLLOWING = 10;

export const log = defineOperation({
  summary: "What was worked on, the latest session first: on a day or in a period, or only what was left open.",
  access: "read",
  input: z.object({
    when: z.string().max(200).optional().describe('Such as "last Tuesday", "this week" or "since 3 March".'),
    open: z.boolean().optional().describe("Only sessions that left something open."),
    limit: limitInput(20, 200),
    ...scopeInput.shape,
  }),
  output: z.object({
    project: z.string().optional(),
    period: z.object({ from: z.string(), to: z.string() }).optional().describe("How `when` was read. Inclusive."),
    sessions: z.array(workSchema),
    hasMore: z.boolean().describe("Whether `limit` left any out."),
    notices: z.array(z.string()),
  }),
  async run(outer, input) {
    const { when, open, limit } = input;
    const session = narrowed(outer, input);
    const period = when?.trim() ? periodOf(when, new Date()) : undefined;
    const depth = Math.max(limit + 1, open ? OPEN_DEPTH : 0);
    const notes = period ? sessionsIn(session, period, depth) : latestSessions(session, depth);
    const works = await worksIn(session, notes, period ? sessionsAfter(session, period) : []);
    const wanted = works.filter((work) => !open || work.open.length > 0);
    return {
      project: session.caller.scope.project,
      period,
      sessions: wanted.slice(0, limit).sort((a, b) => Date.parse(b.ended) - Date.parse(a.ended)),
      hasMore: wanted.length > limit,
      notices: projectNotices(outer, input.project),
    };
  },
});

/** Those that began in the period, and those that began earlier and ran on into it. */
function sessionsIn(session: Session, { from, to }: Period, limit: number): NoteRecord[] {
  const begun = latestSessions(narrowed(session, {}, { field: "day", from, to }), limit);
  const earlier = latestSessions(narrowed(session, {}, { field: "day", to: addDays(from, -1) }), limit);
  return [...begun, ...earlier.filter((note) => dayOf(new Date(textOf(note.fields.ended) ?? note.time)) >= from)];
}

function sessionsAfter(session: Session, { to }: Period): NoteRecord[] {
  const later = narrowed(session, {}, { field: "day", from: addDays(to, 1) });
  const { project } = later.caller.scope;
  const where = project ? facet("project", project) : undefined;
  return notesIn(later, { tiers: ["session"], where }, { limit: FOLLOWING, order: "oldest" });
}
