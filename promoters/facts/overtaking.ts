import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { chooseTarget } from "../../indexers/metadata/references.js";
import { unlessMissing } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { isPromoted, linksOf, readNoteBytes } from "../../notes/note.js";
import { decodeText, fingerprint, oneLine } from "../../notes/text.js";
import { proseOf } from "../catalog/prose.js";
import { linesRepeating } from "../digest/repeats.js";
import { lacking, stemsOf } from "../language/words.js";
import { citedLines } from "../why.js";

/** Lines of another note that repeat a memory, by fingerprint. */
export interface Echo {
  note: NoteRecord;
  lines: string[];
}

/**
 * The entries that take a note's former words out of the digests that it was promoted from and the pages that were
 * distilled from it. What `newText` still says stays. Undoing `because`, a version's SHA-256 or a run, lifts them.
 * `formerFile` is the note as it was, if its file has changed already.
 */
export async function overtaking(
  indexes: Indexes,
  note: NoteRecord,
  because: string,
  newText = "",
  formerFile?: string,
): Promise<Happening[]> {
  const plain = (text: string): string => oneLine(text.replace(/[*_\\]/g, "")).toLowerCase();
  // A promoted note's title and quotations may keep the old words, whatever it now states.
  const stated = plain(isPromoted(note) ? newText.replace(/^[#>].*/gm, "") : newText);
  const isGone = (words: string): boolean => !stated.includes(plain(words));
  const file = formerFile ?? (await readText(note));
  const former = proseOf(file.slice(readFrontmatter(file).bodyStart)).map(({ text }) => text);
  const [gone, kept] = [former.filter(isGone).join(" "), former.filter((text) => !isGone(text)).join(" ")];
  const [goneStems, keptStems] = [stemsOf(gone), stemsOf(kept)];
  // A line that a person or a model reworded is in neither version. It stays if it takes nothing from what is gone.
  const restsOnKept = (words: string): boolean =>
    kept !== "" &&
    !plain(gone).includes(plain(words)) &&
    !lacking(stemsOf(words), keptStems).some((stem) => goneStems.includes(stem));
  const below = await echoesBelow(indexes, note, (line) => {
    const words = wordsOfLine(line, note);
    return isGone(words) && !restsOnKept(words);
  });
  const [statement] = note.promotedFrom.length > 0 ? former : [];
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

/** Adds each digest's other lines that say the same: its title, its hand-over, and what the agent said back. */
export async function withRepeats(echoes: readonly Echo[], statement: string): Promise<Echo[]> {
  const whole: Echo[] = [];
  for (const { note, lines } of echoes) {
    whole.push({ note, lines: [...new Set([...lines, ...linesRepeating(await readText(note), lines, statement)])] });
  }
  return whole;
}

export async function readText({ path }: NoteRecord): Promise<string> {
  return decodeText((await unlessMissing(readNoteBytes(path))) ?? Buffer.alloc(0));
}
