import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll } from "vitest";
import { OWNER as OWNER_CALLER } from "../../access/caller.js";
import { type Indexes, openIndexes } from "../../indexers/indexes.js";
import { OPERATIONS } from "../../mcp/operations.js";
import { perform } from "../../memory/operation.js";
import { addDays } from "../../notes/dates.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { appendJournal } from "../../notes/journal.js";
import { renderDigest, type Statement } from "../../promoters/digest/format.js";
import { distil } from "../../promoters/distil/job.js";
import { promote } from "../../promoters/promote/job.js";
import { makeHome, makeRun, snapshot } from "./home.js";

const TODAY = "2026-03-10";
export const OWNER = { actor: "owner" };

const opened: Indexes[] = [];
afterAll(() => Promise.all(opened.map((indexes) => indexes.close())));

/** A home with open indexes, in which sessions happen and jobs run. */
export function makePipeline(config: object = {}) {
  const home = makeHome(config);
  const { settings } = home;
  const indexes = openIndexes(settings);
  opened.push(indexes);
  let sessions = 0;
  let runs = 0;

  const job =
    (action: typeof promote, defaultDays: number) =>
    async ({ days = defaultDays, ...options }: Record<string, any> = {}) => {
      const run = makeRun({ id: `run-${++runs}`, now: new Date(`${addDays(TODAY, days)}T12:00`), ...options });
      await indexes.refresh();
      return { ...(await action(indexes, run)), id: run.id, lines: run.lines };
    };
  const from = (source: string) =>
    indexes.metadata
      .list({ where: `source:${source}` })
      .map((note) => ({ ...note, text: readFileSync(note.path, "utf8") }));

  return {
    home,
    indexes,
    promote: job(promote, 0),
    distil: job(distil, 21),
    promoted: () => from("stillroom-promote"),
    pages: () => from("stillroom-distil"),
    /** The statement of each promoted note. */
    statements: () =>
      from("stillroom-promote")
        .map(({ text }) => text.split("\n\n")[1])
        .sort(),
    /** Writes the digest of a session in which these things were said, each in its own turn. Each is a day later. */
    session(said: (string | Partial<Statement>)[], project = "kiln") {
      const sessionId = `s${++sessions}`;
      const day = addDays("2026-02-01", sessions);
      const created = new Date(`${day}T09:00`).toISOString();
      const statements = said.map(
        (one, place): Statement => ({
          ...{ section: "dialogue", speaker: "user", text: "", turn: place * 2 + 1, day },
          ...(typeof one === "string" ? { text: one } : one),
        }),
      );
      const origin = { source: "claude-code", sessionId, transcript: `/transcripts/${sessionId}.jsonl` };
      const text = renderDigest({
        ...origin,
        title: sessionId,
        project,
        created,
        ended: created,
        expires: "never",
        statements,
      });
      return home.write(join(settings.paths.digests, project, `${day}-${sessionId}.md`), text);
    },
    note: (name: string, fields: Record<string, unknown>, body: string) =>
      home.note(`${name}.md`, renderNote(fields, body)),
    journal: (event: string, note: string, more: object = {}) =>
      appendJournal(settings.paths, [{ ...OWNER, event, note, ...more }]),
    /** Every byte of the notes and the journal. */
    state: () =>
      [settings.paths.notes, settings.paths.journal].map((folder) => (existsSync(folder) ? snapshot(folder) : {})),
  };
}

/** Calls an operation as the owner. */
export const asOwner = (indexes: Indexes, name: keyof typeof OPERATIONS, input: object): Promise<any> =>
  perform(OPERATIONS[name] as any, { indexes, caller: OWNER_CALLER }, input);

export const undoRun = (indexes: Indexes, run: string) => asOwner(indexes, "revert", { run });
