import { exactly, OWNER_PARTS } from "../access/caller.js";
import { facet } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { chooseTarget } from "../indexers/metadata/references.js";
import { unlessMissing } from "../notes/errors.js";
import type { Happening } from "../notes/events.js";
import { isPromoted, linksOf, readNoteBytes } from "../notes/note.js";
import { decodeText, fingerprint, oneLine } from "../notes/text.js";
import { linesRepeating } from "../promoters/digest/repeats.js";
import { gistOf, isRepeat } from "../promoters/language/gist.js";
import { occurrencesIn } from "../promoters/promote/occurrences.js";
import { citedLines } from "../promoters/why.js";
import { bestOfEachNote, rank } from "../recall/rank.js";
import { bodyOf, statementOf } from "./memory.js";

/** Lines of another note that repeat a memory, by fingerprint. */
export interface Echo {
  note: NoteRecord;
  lines: string[];
}

/** A longer note is a document, and no one line repeats it. A shorter one may be part of any line by chance. */
const STATEMENT = { leastChars: 16, mostChars: 500 };
const SESSIONS_SEARCHED = 50;

/**
 * The entries that take a note's former words out of the digests that it was promoted from and the pages that were
 * distilled from it. What `newText` still says stays. Undoing `because`, a version's SHA-256 or a run, lifts them.
 */
export async function overtaking(
  indexes: Indexes,
  note: NoteRecord,
  because: string,
  newText = "",
): Promise<Happening[]> {
  const plain = (text: string): string => oneLine(text.replace(/[*_\\]/g, "")).toLowerCase();
  // A promoted note's title and quotations may keep the old words, whatever it now states.
  const stated = plain(isPromoted(note) ? newText.replace(/^[#>].*/gm, "") : newText);
  const isGone = (words: string): boolean => !stated.includes(plain(words));
  const below = await echoesBelow(indexes, note, (line) => isGone(wordsOfLine(line, note)));
  const statement = note.promotedFrom.length > 0 && statementOf(bodyOf(await readText(note)));
  const above = statement && isGone(statement) ? await withRepeats(await citedLines(indexes, note), statement) : [];
  const echoes = [...below, ...above];
  return echoes.flatMap(({ note: { key, scope }, lines }): Happening[] =>
    lines.length > 0 ? [{ event: "mute", note: key, scope, lines, because }] : [],
  );
}

/** What a page's line took from its source: less its bullet, its links, the source's title and the mark of a cut. */
function wordsOfLine(line: string, source: NoteRecord): string {
  return line.replace(/^[->] |(?: \(?\[[^\]]*\]\([^)]*\)\)?)+\s*$|…/g, "").replace(`${source.title}: `, "");
}

/** The lines that were made from a note: those of distilled pages and promoted notes that cite it. */
export async function echoesBelow(
  { metadata }: Indexes,
  source: NoteRecord,
  isWanted: (line: string) => boolean = () => true,
): Promise<Echo[]> {
  const echoes: Echo[] = [];
  for (const note of metadata.referrers(source.row, "promoted_from")) {
    const cites = (link: string): boolean => chooseTarget(link, metadata.namesakes(link), note)?.row === source.row;
    const lines = (await readText(note)).split("\n").filter((line) => linksOf(line).some(cites) && isWanted(line));
    echoes.push({ note, lines: lines.map(fingerprint) });
  }
  return echoes;
}

/** The lines of session notes that a note was promoted from, or that say the same. Never another owner's. */
export async function echoesAbove(indexes: Indexes, memory: NoteRecord): Promise<Echo[]> {
  if (memory.tier === "session") return [];
  const echoes = await citedLines(indexes, memory);
  const body = bodyOf(await readText(memory))
    .replace(/^#+ .*$/gm, "")
    .trim();
  const statement = oneLine(isPromoted(memory) ? (body.split(/\n\s*\n/)[0] ?? "") : body);
  if (statement.length >= STATEMENT.leastChars && statement.length <= STATEMENT.mostChars) {
    echoes.push(...(await sessionsSaying(indexes, memory, statement)));
  }
  return withRepeats(echoes, statement);
}

/** Adds each digest's other lines that say the same: its title, its hand-over, and what the agent said back. */
async function withRepeats(echoes: readonly Echo[], statement: string): Promise<Echo[]> {
  const whole: Echo[] = [];
  for (const { note, lines } of echoes) {
    whole.push({ note, lines: [...new Set([...lines, ...linesRepeating(await readText(note), lines, statement)])] });
  }
  return whole;
}

/** An agent that is told to remember something does so itself, and the same words end up in its session's digest. */
async function sessionsSaying(indexes: Indexes, memory: NoteRecord, statement: string): Promise<Echo[]> {
  const echoes: Echo[] = [];
  const parts = memory.scope.project === undefined ? OWNER_PARTS : [...OWNER_PARTS, "project" as const];
  const filter = { where: { all: [facet("tier", "session"), exactly(memory.scope, parts)] } };
  const options = { filter, mode: "keyword", plain: true, rerank: false, limit: SESSIONS_SEARCHED } as const;
  const { passages } = await rank(indexes, statement, options);
  for (const { candidate } of bestOfEachNote(passages).slice(0, SESSIONS_SEARCHED)) {
    echoes.push({ note: candidate.note, lines: await linesSaying(candidate.note, statement) });
  }
  return echoes;
}

async function linesSaying(note: NoteRecord, statement: string): Promise<string[]> {
  const text = await readText(note);
  const [gist, words] = [gistOf(statement), statement.toLowerCase().replace(/[.!]$/, "")];
  const reworded = occurrencesIn(text, note, note.day).filter((seen) => isRepeat(gistOf(seen.statement), gist));
  const verbatim = bodyOf(text)
    .split("\n")
    .filter((line) => oneLine(line).toLowerCase().includes(words));
  return [...reworded.map(({ mark }) => mark), ...verbatim.map(fingerprint)];
}

async function readText({ path }: NoteRecord): Promise<string> {
  return decodeText((await unlessMissing(readNoteBytes(path))) ?? Buffer.alloc(0));
}
