import { z } from "zod";
import { facet } from "../../indexers/filter.js";
import { isLive } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { textOf } from "../../notes/note.js";
import { oneLine, shorten } from "../../notes/text.js";
import { type ParsedDigest, parseDigest, type Section, type Statement } from "../../promoters/digest/format.js";
import { parseScribeDay } from "../../promoters/promote/scribe.js";
import { scoreOf } from "../../promoters/promote/signals.js";
import { readSpeech } from "../../promoters/promote/speech.js";
import { notesIn } from "../lookup.js";
import { bodyOf } from "../memory.js";
import type { Session } from "../operation.js";
import { currentText } from "../reading.js";
import { ownRules } from "../search.js";
import { stillOpen } from "./taken-up.js";

const lines = z.array(z.string());

export const workSchema = z.object({
  id: z.string(),
  file: z.string(),
  title: z.string(),
  source: z.string().optional().describe("The agent that ran the session."),
  project: z.string().optional(),
  ended: z.string(),
  goal: z.string().optional().describe("What the session was about."),
  laterRequest: z.string().optional().describe("The request that `outcome` answers, where that is not the goal."),
  asked: lines.describe("The user's last words."),
  corrections: lines.describe("With the rules and preferences that the user stated."),
  decisions: lines,
  outcome: lines.describe("How it ended. For a raw event, its text."),
  open: lines.describe("What it left open, less what a later session took up."),
});

export type Work = z.output<typeof workSchema>;

type Told = Pick<Work, "goal" | "laterRequest" | "asked" | "corrections" | "decisions" | "outcome" | "open">;

const LINE_CHARS = 320;
const STATEMENTS_READ = 50;
const RULE_KINDS = ["instruction", "preference", "correction"];
/** What review takes by default: less is an order for the moment. */
const MIN_RULE_SCORE = 4;
const CANDIDATES = 30;
/** The end of a larger note is not worth the wait at the start of a session. */
const MAX_NOTE_BYTES = 2 * 1024 * 1024;

const endOf = (note: NoteRecord): string => textOf(note.fields.ended) ?? note.time;
const isUnattended = (note: NoteRecord): boolean => textOf(note.fields.unattended) === "true";
const last = (texts: readonly string[], count: number): string[] =>
  [...new Set(texts)].slice(-count).map((text) => shorten(oneLine(text), LINE_CHARS));

/** The session notes that ended last, whichever agent wrote them. Sessions with no person in them come after the rest. */
export function latestSessions(session: Session, limit: number, except?: string): NoteRecord[] {
  const { caller } = session;
  const { project } = caller.scope;
  const all = [
    ownRules(caller.scope),
    ...(project ? [facet("project", project)] : []),
    ...(except ? [{ not: facet("session_id", except) }] : []),
  ];
  // A session that began long ago and was resumed today is among the last saved.
  const notes = (["newest", "saved"] as const).flatMap((order) =>
    notesIn(session, { tiers: ["session"], where: { all } }, { limit: Math.max(CANDIDATES, limit), order }),
  );
  return [...new Map(notes.map((note) => [note.row, note])).values()]
    .filter((note) => isLive(note))
    .sort((a, b) => Number(isUnattended(a)) - Number(isUnattended(b)) || Date.parse(endOf(b)) - Date.parse(endOf(a)))
    .slice(0, limit);
}

/** What some session notes hand over. One of them, or of the `following`, may have taken up what an earlier one left open. */
export async function worksIn(
  session: Session,
  notes: readonly NoteRecord[],
  following: readonly NoteRecord[] = [],
): Promise<Work[]> {
  const all = [...notes, ...following];
  const works = await Promise.all(all.map((note) => workIn(session, note)));
  // A review that a script ran meanwhile has carried on nobody's work.
  const attended = works.filter((_, place) => all[place] && !isUnattended(all[place]));
  return works.slice(0, notes.length).map((work) => {
    const later = attended.filter(
      ({ project, ended }) => project === work.project && Date.parse(ended) > Date.parse(work.ended),
    );
    return { ...work, open: stillOpen(work.open, later) };
  });
}

/** A note that cannot be read hands over its title. */
async function workIn(session: Session, note: NoteRecord): Promise<Work> {
  const text = note.bodySize > MAX_NOTE_BYTES ? "" : await currentText(session, note).catch(() => "");
  const digest = parseDigest(text);
  const { key: id, file, source, scope } = note;
  // Once a digest's heading is muted, the index names it for its first line, bullet and label included.
  const title = digest ? note.title.replace(/^- [^:]+: /, "") : note.title;
  const told = digest?.statements.length ? toldInDigest(digest) : toldElsewhere(text);
  return { id, file, title, source, project: scope.project, ended: endOf(note), ...told };
}

/** A digest of format 1 has no hand-over, and its own sections stand in. */
function toldInDigest({ statements }: ParsedDigest): Told {
  const own = statements.filter(({ subagent }) => subagent === undefined).sort((a, b) => a.turn - b.turn);
  const spoken = own.filter(({ speaker, mark }) => speaker === "user" && mark !== "decision");
  const corrections = new Set<Statement>([
    ...own.filter(({ mark }) => mark === "correction"),
    ...spoken.slice(-STATEMENTS_READ).filter(({ text }) => isRule(text)),
  ]);
  const textsOf = (some: readonly Statement[]): string[] =>
    some.map(({ text, about }) => (about ? `${text} (on: ${shorten(about, 80)})` : text));
  const under = (...sections: Section[]): string[] => textsOf(own.filter(({ section }) => sections.includes(section)));
  return {
    goal: last([under("goal")[0] ?? under("asked")[0] ?? []].flat(), 1)[0],
    laterRequest: last(under("goal").slice(1), 1)[0],
    asked: last(textsOf(spoken.filter((statement) => !corrections.has(statement))), 3),
    corrections: last(textsOf(own.filter((statement) => corrections.has(statement))), 5),
    decisions: last(textsOf(own.filter(({ section, mark }) => section === "decided" || mark === "decision")), 3),
    outcome: last(under("result", "outcome"), 1),
    open: last(under("next", "open"), 5),
  };
}

/** Typed as a rule, and so worth handing over before any job has promoted it. */
export function isRule(text: string, isCorrection = false): boolean {
  const readings = readSpeech(text, { isCorrection });
  return readings.some(({ kind, signals }) => RULE_KINDS.includes(kind) && scoreOf(signals) >= MIN_RULE_SCORE);
}

/** One of scribe's day files, or a raw event. */
function toldElsewhere(text: string): Told {
  const items = parseScribeDay(text).at(-1)?.items;
  const under = (label: RegExp): string[] => (items ?? []).flatMap((item) => (label.test(item.label) ? item.text : []));
  return {
    asked: last(under(/^asked/), 3),
    corrections: [],
    decisions: last(under(/^decision/), 3),
    outcome: last(items ? under(/^(?:done|found)/) : [bodyOf(text)].filter(Boolean), 2),
    open: last(under(/^(?:open|next)/), 5),
  };
}
