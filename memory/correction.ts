import { diffArrays } from "diff";
import { readFrontmatter } from "../notes/frontmatter.js";
import { withoutEmbeddedData } from "../notes/hidden.js";
import { withoutMuted } from "../notes/muting.js";

const DIFF_TIMEOUT_MS = 1000;
const MASK = /(\[redacted:[^\]\s]+\])/;

/** One line of a note's body. */
interface Line {
  /** As the file has it, with its line end. */
  raw: string;
  /** Less muted words. */
  unmuted: string;
  /** Less embedded data too: what a caller is shown. */
  shown: string;
}

/**
 * A note's file with `text` as its body. The caller edited the body as it is shown, so each line that they left alone
 * is taken from the file, byte for byte. Muted words stay in the file, so that their muting can still be undone.
 */
export function withBody(file: string, text: string, muted: readonly string[]): string {
  const { bodyStart } = readFrontmatter(file);
  const all = linesOf(file.slice(bodyStart), muted);
  const first = Math.max(0, all.findIndex(isFilled));
  const end = all.findLastIndex(isFilled) + 1;
  const lines = all.slice(first, end);
  const before = lines
    .map(({ shown }) => shown)
    .join("\n")
    .trim();
  if (before === text) return file;

  const lineEnd = /\r\n?|\n/.exec(file)?.[0] ?? "\n";
  const ended = (line: string): string => (/[\r\n]$/.test(line) ? line : line + lineEnd);
  const middle = patched(lines, before ? before.split("\n") : [], text.split("\n")).map(ended);
  const isUnended = /[^\r\n]$/.test(lines.at(-1)?.raw ?? "");
  if (isUnended) middle.push(middle.pop()?.replace(/\r?\n$|\r$/, "") ?? "");
  const body = [
    ...all.slice(0, first).map(({ raw }) => raw && ended(raw)),
    ...middle,
    ...all.slice(end).map(({ raw }) => raw),
  ].join("");
  if (bodyStart > 0) return ended(file.slice(0, bodyStart)) + body;
  // Text that opens with a fence must not become the frontmatter of a note that has none.
  return /^\s*---/.test(body) ? ended("---").repeat(2) + body : body;
}

/** `get` shows a whole file, so a corrected text may come back with the note's frontmatter still on it. */
export function withoutOwnFrontmatter(text: string, file: string): string {
  const head = file.slice(0, readFrontmatter(file).bodyStart).replace(/\r\n?/g, "\n").trim();
  return (head && text.startsWith(`${head}\n`) && text.slice(head.length).trim()) || text;
}

const isFilled = ({ shown }: Line): boolean => shown.trim() !== "";

function linesOf(body: string, muted: readonly string[]): Line[] {
  const unmuted = withoutMuted(body.replace(/\r\n?/g, "\n"), muted).split("\n");
  return body.split(/(?<=\n|\r(?!\n))/).map((raw, place) => {
    const line = unmuted[place] ?? "";
    return { raw, unmuted: line, shown: withoutEmbeddedData(line) };
  });
}

/** `lines` with the changes that lead from `before`, which is how they were shown, to `after`. */
function patched(lines: readonly Line[], before: string[], after: string[]): string[] {
  const parts = diffArrays(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const result: string[] = [];
  // Muted words that ended a replaced line may go on in the next, so they follow what replaces it.
  let held: string[] = [];
  let place = 0;
  for (const { value, added, removed } of parts) {
    const old = added ? [] : lines.slice(place, place + value.length);
    place += old.length;
    if (added) result.push(...value);
    result.push(...held);
    held = [];
    if (!removed) result.push(...old.map(({ raw }) => raw));
    for (const line of removed ? old : []) {
      const isAtEnd = held.length > 0 || (isFilled(line) && line.raw.startsWith(line.unmuted.trimEnd()));
      (isAtEnd ? held : result).push(...mutedWords(line));
    }
  }
  return [...result, ...held];
}

/** What lies between the start and the end that the line shares with its unmuted self. */
function mutedWords({ raw, unmuted }: Line): string[] {
  if (unmuted.trim() === "") return raw.trim() ? [raw] : [];
  const [all, kept] = [raw.trim().split(/\s+/), unmuted.trim().split(/\s+/)];
  if (all.length === kept.length) return [];
  const shared = all.toReversed().findIndex((word, place) => word !== kept.at(-1 - place));
  const end = raw.trim().startsWith(unmuted.trim()) ? all.length : all.length - shared;
  return [all.slice(end - (all.length - kept.length), end).join(" ")];
}

/** `masked`, with each secret that the note already holds put back: a person's own file stays as they wrote it. */
export function withOwnSecrets(given: string, masked: string, file: string): string {
  const pieces = masked.split(MASK);
  const own = file.replace(/\r\n?/g, "\n");
  let at = 0;
  const restored = pieces.map((piece, place) => {
    const from = at;
    if (place % 2 === 0) {
      at += piece.length;
      return piece;
    }
    // The secret ends where the text that follows its mask begins.
    const next = pieces[place + 1] ?? "";
    at = place + 2 === pieces.length ? given.length - next.length : given.indexOf(next, from + 1);
    return at > from && own.includes(given.slice(from, at)) ? given.slice(from, at) : piece;
  });
  return restored.join("");
}
