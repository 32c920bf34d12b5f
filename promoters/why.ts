import { existsSync } from "node:fs";
import type { Filter } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { isPromoted, listOf, readNoteBytes, textOf } from "../notes/note.js";
import { decodeText, fingerprint, oneLine } from "../notes/text.js";
import { quotationsIn } from "../recall/rules.js";
import { parseDigest } from "./digest/format.js";
import { parseScribeDay } from "./promote/scribe.js";

/** A line of a session note that a working note rests on. */
export interface Citation {
  /** Counted from 1, in the session note. */
  line: number;
  text: string;
  /** What a `mute` event calls this line. */
  fingerprint: string;
  transcript?: string;
  /** A line of the transcript, or the id of a record in it. */
  turn?: number | string;
  /** Agents delete their transcripts after a time. */
  isTranscriptKept?: boolean;
}

/** A note, why it is there, and the notes that it came from. */
export interface Provenance {
  note: string;
  path: string;
  title: string;
  tier?: string;
  /** Who first wrote it, where the journal knows. */
  written?: { actor: string; time: string; run?: string };
  score?: number;
  reasons: string[];
  /** Such as `forgotten` or `superseded by …`. */
  remarks: string[];
  /** For a session note: the lines that the note above it rests on, and the transcript that it was made from. */
  citations: Citation[];
  transcript?: string;
  sources: Provenance[];
  /** Sources that it names and that are no longer in any collection. */
  missing: string[];
}

const EVERY_NOTE: Filter = { includeSuperseded: true, includeForgotten: true };

/** The chain from a note down to the transcript turn. With `among`, any other note is treated as absent. */
export async function why(indexes: Indexes, reference: string, among: Filter = EVERY_NOTE): Promise<Provenance> {
  const note = indexes.metadata.resolve(reference, among);
  if (note) return trace(indexes, note, among, []);
  throw new StillroomError(
    "not_found",
    `No one note is called "${reference}". Give its id, its path, or collection/path.`,
  );
}

async function trace(
  indexes: Indexes,
  note: NoteRecord,
  among: Filter,
  above: readonly NoteRecord[],
): Promise<Provenance> {
  const { metadata } = indexes;
  const visible = (other?: NoteRecord): other is NoteRecord => other !== undefined && metadata.passes(other.row, among);
  const [write] = metadata.events({ note: note.key, event: "write", limit: 1 });
  const [promotion] = metadata.events({ note: note.key, event: "promote", limit: 1 });
  const targets = metadata.targets(note.row, "promoted_from").filter(visible);
  const sources = targets.filter(({ row }) => !above.some((seen) => seen.row === row));
  const successor = metadata.byRow(note.supersededBy ?? 0);
  const newer = metadata.byKey(note.standing.outdatedBy ?? "");
  const remarks = [
    note.standing.forgotten && "forgotten",
    visible(successor) && `superseded by ${successor.file}`,
    visible(newer) && `possibly outdated by ${newer.file}`,
    textOf(note.fields.sessions) && `said in ${note.fields.sessions} sessions`,
  ];
  const citing = above.at(-1);
  const traced: Provenance[] = [];
  for (const source of sources) traced.push(await trace(indexes, source, among, [...above, note]));
  return {
    note: note.key,
    path: note.path,
    title: note.title,
    tier: note.tier,
    written: write && { actor: write.actor, time: write.time, run: write.run },
    score: typeof promotion?.score === "number" ? promotion.score : undefined,
    reasons: listOf(promotion?.reasons),
    remarks: remarks.filter((remark): remark is string => Boolean(remark)),
    citations: citing && note.tier === "session" ? await citationsOf(indexes, citing, note) : [],
    transcript: textOf(note.fields.transcript),
    sources: traced,
    missing:
      targets.length < note.promotedFrom.length ? note.promotedFrom.filter((one) => !metadata.resolve(one, among)) : [],
  };
}

/** The fingerprints of the lines that a note was promoted from, for each of its session notes. */
export async function citedLines(
  indexes: Indexes,
  promoted: NoteRecord,
): Promise<{ note: NoteRecord; lines: string[] }[]> {
  const cited: { note: NoteRecord; lines: string[] }[] = [];
  for (const note of indexes.metadata.targets(promoted.row, "promoted_from").filter(({ tier }) => tier === "session")) {
    const citations = (await unlessMissing(citationsOf(indexes, promoted, note))) ?? [];
    cited.push({ note, lines: citations.map((citation) => citation.fingerprint) });
  }
  return cited;
}

/** The lines of a session note that were promoted to `note`, or that repeated it later. Forgetting mutes these. */
export async function citationsOf({ metadata }: Indexes, note: NoteRecord, session: NoteRecord): Promise<Citation[]> {
  const events = metadata
    .events({ note: note.key })
    .filter(({ event }) => event === "promote" || event === "strengthen");
  const marks = new Set(events.flatMap(({ lines }) => listOf(lines)));
  const own = isPromoted(note) ? decodeText(await readNoteBytes(note.path)) : "";
  const text = decodeText(await readNoteBytes(session.path));
  const lines = text.split("\n");
  // The quotations serve when the journal is not at hand, or the line has been written again in another form.
  const [, statement = ""] = /^# .*\s+(.+?)\.?\r?$/m.exec(own) ?? [];
  const quotes = [...quotationsIn(own), statement].filter(Boolean);
  const isMarked = (line: string): boolean => marks.has(fingerprint(line));
  const isQuoted = (line: string): boolean => quotes.some((quote) => line.toLowerCase().includes(quote.toLowerCase()));
  const isCited = lines.some(isMarked)
    ? isMarked
    : (line: string) => !/^(?:# |- (?:Goal|Result): )/.test(line) && isQuoted(line);
  const places = placesIn(text);
  return lines.flatMap((line, index) => {
    if (!isCited(line)) return [];
    const mark = fingerprint(line);
    const place = places.get(index + 1);
    const isTranscriptKept = place && existsSync(place.transcript);
    return [{ line: index + 1, text: oneLine(line).replace(/^- /, ""), fingerprint: mark, ...place, isTranscriptKept }];
  });
}

function placesIn(text: string): Map<number, { transcript: string; turn: number | string }> {
  const digest = parseDigest(text);
  const ours = digest?.statements.map(
    ({ line, turn, subagent }) => [line, { transcript: subagent ?? digest.transcript, turn }] as const,
  );
  const scribes = parseScribeDay(text).flatMap(({ items, transcript, turn }) =>
    items.map(({ line }) => [line, { transcript, turn }] as const),
  );
  return new Map<number, { transcript: string; turn: number | string }>(ours ?? scribes);
}
