import { z } from "zod";
import { narrowed, reaches } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import { withCurrentName } from "../../notes/project-names.js";
import { fingerprint } from "../../notes/text.js";
import { linesOf } from "../../recall/remarks.js";
import { ruleOf } from "../../recall/rules.js";
import { keyInput, limitInput, scopeInput } from "../inputs.js";
import { isVisible } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { EVENTS, latestServings, type ServedItem, type Serving } from "./served.js";

export const itemSchema = z.object({
  id: z.string().describe("The note."),
  title: z.string().describe("The note's title."),
  text: z.string().describe("What was quoted, as the note has it now. Empty where only its title was given."),
  why: z.string().describe("Why it was chosen."),
});

const servedSessionSchema = z.object({
  sessionId: z.string().describe("The agent's id for the session."),
  project: z.string().optional().describe("Where it ran."),
  title: z.string().optional().describe("Of its digest, once it has one."),
  digest: z.string().optional().describe("That digest's id."),
  chars: z.int().describe("All that was added to it."),
  moments: z
    .array(z.object({ time: z.string(), event: z.enum(EVENTS), chars: z.int(), items: z.array(itemSchema) }))
    .describe("Oldest first."),
});

export const recalled = defineOperation({
  summary: "Show what hooks gave the latest sessions, or one of them, and why.",
  access: "read",
  input: z.object({
    sessionId: keyInput.optional().describe("An agent's id for one session, or how that id starts."),
    ...scopeInput.shape,
    limit: limitInput(1, 100).describe("Of sessions."),
    counts: z.boolean().optional().describe("Also count how often each note was served."),
  }),
  output: z.object({
    sessions: z.array(servedSessionSchema).describe("The one that was served last comes first."),
    timesServed: z
      .record(z.string(), z.int())
      .optional()
      .describe("By note: how many sessions of the last 30 days were given more than its title."),
    timesNamed: z.record(z.string(), z.int()).optional().describe("And how many were given its title alone."),
  }),
  run(outer, { sessionId = "", limit, counts, ...scope }) {
    const session = narrowed(outer, scope);
    const sessions: z.output<typeof servedSessionSchema>[] = [];
    const timesServed = new Map<string, number>();
    const timesNamed = new Map<string, number>();
    const { paths } = session.indexes.settings;
    for (const all of latestServings(paths)) {
      const servings = all
        .filter((one) => one.sessionId.startsWith(sessionId))
        .map((one) => ({ ...one, scope: withCurrentName(paths, one.scope) }))
        .filter(({ scope }) => reaches(session.caller, scope));
      if (servings.length === 0) continue;
      if (sessions.length < limit) sessions.push(describeSession(session, servings));
      else if (!counts) break;
      const items = servings.flatMap((serving) => serving.items);
      const quoted = new Set(items.flatMap(({ note, isTitle }) => (isTitle ? [] : note)));
      for (const note of new Set(items.map((item) => item.note))) {
        const times = quoted.has(note) ? timesServed : timesNamed;
        times.set(note, (times.get(note) ?? 0) + 1);
      }
    }
    const isShown = ([key]: [string, number]): boolean => {
      const note = session.indexes.metadata.byKey(key);
      return note !== undefined && isVisible(session, note);
    };
    const shown = (times: Map<string, number>): Record<string, number> | undefined =>
      counts ? Object.fromEntries([...times].filter(isShown)) : undefined;
    return { sessions, timesServed: shown(timesServed), timesNamed: shown(timesNamed) };
  },
});

function describeSession(session: Session, servings: readonly Serving[]): z.output<typeof servedSessionSchema> {
  const { sessionId = "", scope } = servings[0] ?? {};
  const digests = session.indexes.metadata.list({ where: facet("session_id", sessionId) }, { limit: 1 });
  const digest = digests.find((note) => isVisible(session, note));
  return {
    sessionId,
    project: scope?.project,
    title: digest?.title,
    digest: digest?.key,
    chars: servings.reduce((sum, { chars }) => sum + chars, 0),
    moments: servings.map(({ time, event, chars, items }) => ({
      time,
      event,
      chars,
      items: describeItems(session, items),
    })),
  };
}

/** The record holds no text, so this reads it from the notes. What was forgotten or purged since is left out. */
export function describeItems(session: Session, items: readonly ServedItem[]): z.output<typeof itemSchema>[] {
  const { metadata } = session.indexes;
  return items.flatMap(({ note: id, lines, isTitle, why }) => {
    const note = metadata.byKey(id);
    if (!note || note.standing.forgotten || !isVisible(session, note)) return [];
    const quoted = (): string[] =>
      linesOf(metadata, note).flatMap(({ text }) => (lines?.includes(fingerprint(text)) ? text : []));
    const text = isTitle ? "" : lines ? quoted().join("\n") : (ruleOf(metadata, note)?.text ?? "");
    return { id, title: note.title, text, why };
  });
}
