import { exactly, OWNER_PARTS } from "../access/caller.js";
import { facet } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { isPromoted } from "../notes/note.js";
import { fingerprint, oneLine } from "../notes/text.js";
import { type Echo, readText, withRepeats } from "../promoters/facts/overtaking.js";
import { gistOf, isRepeat } from "../promoters/language/gist.js";
import { occurrencesIn } from "../promoters/promote/occurrences.js";
import { citedLines } from "../promoters/why.js";
import { bestOfEachNote, rank } from "../recall/rank.js";
import { bodyOf } from "./memory.js";

/** A longer note is a document, and no one line repeats it. A shorter one may be part of any line by chance. */
const STATEMENT = { leastChars: 16, mostChars: 500 };
const SESSIONS_SEARCHED = 50;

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
