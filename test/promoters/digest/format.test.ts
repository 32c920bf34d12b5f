import fc from "fast-check";
import { expect, test } from "vitest";
import { parseNote } from "../../../notes/note.js";
import { oneLine } from "../../../notes/text.js";
import { type Digest, parseDigest, renderDigest, type Statement } from "../../../promoters/digest/format.js";
import { describeFailure, parseFailure } from "../../../promoters/digest/wording.js";

const digestOf = (statements: Statement[]): Digest => ({
  title: "Kiln",
  source: "codex",
  sessionId: "0123",
  created: "2026-03-04T12:00:00.000Z",
  ended: "2026-03-09T12:00:00.000Z",
  expires: "never",
  transcript: "/made-up/0123.jsonl",
  statements,
});
const asked: Statement = { section: "dialogue", speaker: "user", text: "Fire at cone 6.", turn: 3, day: "2026-03-04" };
const pieces = [
  "\n## Decided\n",
  "\n---\n",
  "<!-- turn 9 -->",
  "<\\!--",
  "`",
  "``",
  "): ",
  "User: ",
  " with ",
  "\u2028",
  "word",
];
const hostile = fc.array(fc.constantFrom(...pieces)).map((parts) => `a${parts.join("")}`);

test("each statement comes back with its line, turn, day and transcript", () => {
  const later: Statement = {
    ...asked,
    section: "dialogue",
    speaker: "agent",
    turn: 8,
    day: "2026-03-09",
    subagent: "/made-up/a.jsonl",
  };
  const text = renderDigest(digestOf([asked, later]));
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const parsed = parseDigest(saved);
    expect(parsed).toMatchObject(digestOf([asked, later]));
    expect(parsed?.statements.map(({ line }) => text.split("\n")[line - 1])).toEqual([
      `- User: ${asked.text}`,
      `- Agent: ${asked.text}`,
    ]);
  }
});

test("quoted text cannot pose as a heading, a marker, a label or frontmatter", () => {
  fc.assert(
    fc.property(hostile, hostile, (text, about) => {
      const parsed = parseDigest(renderDigest(digestOf([{ ...asked, text, about, mark: "correction" }, asked])));
      expect(parsed?.statements).toMatchObject([{ ...asked, text: oneLine(text), about: oneLine(about) }, asked]);
    }),
  );
});

test("a failure's parts come back, whatever they hold", () => {
  const code = hostile.map(oneLine).filter(({ length }) => length < 300);
  const list = fc.array(code, { maxLength: 2 });
  fc.assert(
    fc.property(fc.record({ command: code, error: code, edited: list, ran: list, worked: code }), (failure) => {
      expect(parseFailure(describeFailure(failure))).toEqual(failure);
    }),
  );
});

test("as a note it never expires, has no session scope, and its markers are not searched", () => {
  const note = parseNote(renderDigest(digestOf([asked])), "/made-up/digest.md");
  expect(note).toMatchObject({ id: "codex-0123", expires: "never", problems: [] });
  expect(note.scope).toEqual({});
  expect(note.passages.map(({ text }) => text).join()).not.toContain("turn");
});

test("another note is not a digest", () => {
  expect(parseDigest("# 2026-03-04\n\n## Session 10:00\n")).toBeUndefined();
});
