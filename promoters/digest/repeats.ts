import { fingerprint } from "../../notes/text.js";
import { stemsOf } from "../language/words.js";
import { type Digest, isHandOver, lineOf, parseDigest, type Statement } from "./format.js";

/** A line repeats a statement if it has this share of the statement's words. */
const REPEAT_SHARE = 0.6;
const LEAST_SHARED_WORDS = 2;

function repeats(line: string, statement: string): boolean {
  const [words, said] = [new Set(stemsOf(line)), stemsOf(statement)];
  const shared = said.filter((stem) => words.has(stem)).length;
  return shared >= Math.max(LEAST_SHARED_WORDS, said.length * REPEAT_SHARE);
}

const isSameTurn = (one: Statement, other: Statement): boolean =>
  one.turn === other.turn && one.subagent === other.subagent;

/**
 * The fingerprints of the lines that must leave recall along with `marks`. An agent says back what it is told, and the
 * title and hand-over are picked from the dialogue, so one thing stands in a digest several times.
 */
export function linesRepeating(digestText: string, marks: readonly string[], statement: string): string[] {
  const { statements = [] } = parseDigest(digestText) ?? {};
  const lines = digestText.split("\n");
  const markOf = ({ line }: { line: number }): string => fingerprint(lines[line - 1] ?? "");
  const cited = statements.filter((one) => marks.includes(markOf(one)));
  if (cited.length === 0) return [];
  const said = [statement, ...cited.map(({ text }) => text)];
  const inDialogue = statements.filter((one) => !isHandOver(one) && said.some((text) => repeats(one.text, text)));
  const sources = [...cited, ...inDialogue];
  const inHandOver = statements.filter((one) => isHandOver(one) && sources.some((source) => isSameTurn(one, source)));
  const goal = statements.find(({ section }) => section === "goal");
  const title = inHandOver.some((one) => one === goal) ? lines.filter((line) => line.startsWith("# ")) : [];
  return [...[...inDialogue, ...inHandOver].map(markOf), ...title.map(fingerprint)];
}

/**
 * A digest that is about to replace `formerText`, with what was forgotten there still forgotten. The journal names a
 * line by its fingerprint, so each muted line stays letter for letter, and any new wording of it is left out.
 */
export function keepingMuted(digest: Digest, formerText: string, muted: readonly string[]): Digest {
  const former = (parseDigest(formerText)?.statements ?? []).filter((one) => !isHandOver(one));
  const hidden = former.filter((one) => muted.includes(fingerprint(lineOf(one))));
  if (hidden.length === 0) return digest;
  const [formerLines, currentLines] = [new Set(former.map(lineOf)), new Set(digest.statements.map(lineOf))];
  const lastTurn = former.reduce((last, { turn }) => Math.max(last, turn), 0);
  const isRewording = (one: Statement): boolean =>
    !formerLines.has(lineOf(one)) &&
    hidden.some(
      (old) =>
        (isSameTurn(one, old) && repeats(old.text, one.text)) || (one.turn <= lastTurn && repeats(one.text, old.text)),
    );
  const carried = hidden
    .filter((one) => !currentLines.has(lineOf(one)))
    .map((one): Statement => ({ ...one, section: "dialogue" }));
  return { ...digest, statements: inOrder([...digest.statements.filter((one) => !isRewording(one)), ...carried]) };
}

/** By turn, and a subagent's after the session's own. */
export function inOrder(statements: readonly Statement[]): Statement[] {
  return statements.toSorted((a, b) => (a.subagent ?? "").localeCompare(b.subagent ?? "") || a.turn - b.turn);
}
