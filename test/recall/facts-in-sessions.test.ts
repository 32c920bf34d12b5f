import { join } from "node:path";
import { expect, test } from "vitest";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { context } from "../../recall/context.js";
import { makePipeline } from "../support/pipeline.js";

const SMALL_TALK = ["the glaze", "the wheel", "the market stall", "the new shelves", "the clay order", "the sign"];

async function answerFrom(sessions: string[][], question: string) {
  const p = makePipeline();
  for (const [nth, lines] of sessions.entries()) {
    const fields = { id: `s${nth}`, session_id: `s${nth}`, project: "kiln", created: "2026-03-01" };
    p.home.write(join(p.home.settings.paths.digests, `s${nth}.md`), renderNote(fields, lines.join("\n")));
  }
  await p.indexes.refresh();
  return (await context(p.indexes, question, { mode: "keyword", filter: { project: "kiln" }, maxChars: 600 })).text;
}

test("a value that was said again and again leaves room for the line that changes it", async () => {
  const repeats = SMALL_TALK.map((talk) => [`- User: The monthly studio rent is 400, and I keep thinking of ${talk}.`]);
  const change = ["- User: After a long talk with the landlord, whom I met by the river, the studio rent became 450."];
  expect(await answerFrom([...repeats, change], "What is the monthly studio rent?")).toContain("450");
});

test("a line that is worded like the question beats others with its keywords", async () => {
  const others = SMALL_TALK.map((talk) => [`- User: The potters' guild asked about ${talk}.`]);
  const answer = ["- User: I have been in the potters' guild since the spring of the flood."];
  expect(await answerFrom([...others, answer], "How long have I been in the potters' guild?")).toContain("flood");
});

test("what an agent found out while working is not buried under the person's questions about it", async () => {
  const asked = SMALL_TALK.map((talk) => [`- User: What resets the controller? It did as I saw to ${talk}.`]);
  const found = [
    "- User: The controller resets.",
    "- Agent: The controller resets because the relay shares its power supply.",
    "\n## Changed\n- Edited `src/relay.ts`.",
  ];
  expect(await answerFrom([...asked, found], "What resets the controller?")).toContain("power supply");
});
