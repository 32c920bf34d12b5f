import { diffArrays } from "diff";
import { readFrontmatter } from "../notes/frontmatter.js";
import { withoutEmbeddedData } from "../notes/hidden.js";
import { withoutMuted } from "../notes/muting.js";

const DIFF_TIMEOUT_MS = 1000;
const MASK = /(\[redacted:[^\]\s]+\])/;

/**
 * A note's file with `text` as its body. The caller edited the body as it is shown: trimmed, with plain line ends, and
 * less embedded data and muted words. So each line that they left alone is taken from the file, byte for byte.
 */
export function withBody(file: string, text: string, muted: readonly string[]): string {
  const { bodyStart } = readFrontmatter(file);
  const body = file.slice(bodyStart);
  const lines = body.split(/(?<=\n|\r(?!\n))/);
  const shown = withoutEmbeddedData(withoutMuted(body.replace(/\r\n?/g, "\n"), muted)).split("\n");
  const first = Math.max(
    0,
    shown.findIndex((line) => line.trim()),
  );
  const end = Math.max(first, shown.findLastIndex((line) => line.trim()) + 1);
  const [before, after] = [shown.slice(first, end).join("\n").trim(), text];
  if (before === after) return file;

  const lineEnd = /\r\n?|\n/.exec(file)?.[0] ?? "\n";
  const ended = (line: string): string => (/[\r\n]$/.test(line) ? line : line + lineEnd);
  const parts = diffArrays(before ? before.split("\n") : [], after.split("\n"), { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: shown.slice(first, end), added: false, removed: true },
    { value: after.split("\n"), added: true, removed: false },
  ];
  const result = lines.slice(0, first);
  let place = first;
  for (const { value, added, removed } of parts) {
    if (!removed) result.push(...(added ? value : lines.slice(place, place + value.length)).map(ended));
    if (!added) place += value.length;
  }
  const edited = result.join("") + lines.slice(end).join("");
  if (bodyStart > 0) return ended(file.slice(0, bodyStart)) + edited;
  // Text that opens with a fence must not become the frontmatter of a note that has none.
  return /^\s*---/.test(edited) ? ended("---") + ended("---") + edited : edited;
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
