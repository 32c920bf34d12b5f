import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { DEVELOPMENT } from "../../bench/minds/cases.js";
import { isQuoted, stage } from "../../bench/minds/stage.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { fingerprint } from "../../notes/text.js";
import { context } from "../../recall/context.js";
import { search } from "../../recall/search.js";
import { makePipeline } from "../support/pipeline.js";

const RULE = "Always write unit tests with jest.";
const CHANGE = "jest is gone we are on vitest now";
const filter = { project: "kiln" };

function withRule(fields = {}, body = RULE) {
  const p = makePipeline();
  p.note("rule", { id: "rule", kind: "instruction", project: "kiln", created: "2026-02-10", ...fields }, body);
  return {
    ...p,
    digest: (id, created, lines, more = {}) =>
      p.home.write(
        join(p.home.settings.paths.digests, `${id}.md`),
        renderNote({ id, session_id: id, project: "kiln", created, ...more }, lines.join("\n")),
      ),
    async served(options = {}, query = "") {
      await p.indexes.refresh();
      return (await context(p.indexes, query, { mode: "keyword", filter, ...options })).text;
    },
  };
}

describe("later words", () => {
  it.each([
    ["changes", (count) => count >= 19],
    ["lookAlikes", (count) => count <= 7],
  ] as const)("are given for changes of mind, and for a minority of look-alikes: %s", async (kind, isRight) => {
    const { indexes } = makePipeline();
    const staged = DEVELOPMENT[kind].map((one, n) => stage(indexes, one, `p${n}`, `case${n}`));
    await indexes.refresh();
    expect(staged.filter((one) => isQuoted(indexes, one)).length).toSatisfy(isRight);
  });

  it("stand beside a rule with the day of their turn, and the rule is never given without them", async () => {
    const p = withRule();
    p.digest("s", "2026-02-01", ["- User: jest is slow now", "<!-- turn 9 on 2026-02-14 -->", `- User: ${CHANGE}`]);
    const text = await p.served();
    expect(text).toBe(`- ${RULE} [rule]\n  Later, on 2026-02-14, the user said: "${CHANGE}"`);
    expect(await p.served({ maxChars: text.length - 1 })).toBe("");
    expect(await p.served({ filter: { ...filter, asOf: "2026-02-12" } })).not.toContain("vitest");
    const { hits } = await search(p.indexes, "unit tests", { mode: "keyword", filter });
    expect(hits[0].later).toMatchObject([{ id: "s", date: "2026-02-14", from: "user", text: CHANGE }]);
  });

  it.each([
    ["the kiln controller is on local time now", true],
    ["order more clay", false],
    ["can you show me the controller", false],
  ])("beside a lesson must bear on all of it, and not on one sentence: %s", async (said, isGiven) => {
    const statement =
      "A night firing starts two hours early, because the controller never left UTC. Convert each time before a schedule is sent. Keep the shelf order.";
    const lesson = { source: "stillroom-promote", turn: 3, promoted_from: ["gone"] };
    const p = withRule(lesson, `# The kiln controller keeps its clock on UTC\n\n${statement}`);
    p.digest("s", "2026-03-01", [`- User: ${said}`]);
    expect((await p.served()).includes(said)).toBe(isGiven);
  });

  it.each([
    ["unit tests with mocha please", 4, true],
    ["unit tests with mocha please", 9, false],
    [CHANGE, 9, true],
  ])(
    "beside a lesson must sound like a change once a model has read them: %s, read through %i",
    async (said, through, isGiven) => {
      const lesson = { source: "stillroom-promote", turn: 3, promoted_from: ["gone"] };
      const p = withRule(lesson, `# Unit tests use jest\n\n${RULE}`);
      p.digest("s", "2026-03-01", ["<!-- turn 5 -->", `- User: ${said}`]);
      await p.journal("read", "s", { through, tokens: 1 });
      expect((await p.served()).includes(said)).toBe(isGiven);
    },
  );

  it("need a word of the subject, and not only those that frame any rule", async () => {
    const p = withRule({}, "Never use tabs.");
    p.digest("s", "2026-02-14", ["- User: Never use emoji.", "- User: no, don't use that"]);
    expect(await p.served()).toBe("- Never use tabs. [rule]");
  });

  it("are only the person's own, in the same project and scope", async () => {
    const p = withRule();
    p.digest("others", "2026-03-01", [`- Agent: ${CHANGE}`, `- Pasted: ${CHANGE}`]);
    p.digest("loom", "2026-03-01", [`- User: ${CHANGE}`], { project: "loom" });
    p.digest("ana", "2026-03-01", [`- User: ${CHANGE}`], { scope: { user: "ana" } });
    p.digest("bot", "2026-03-01", [CHANGE], { kind: "episode", metadata: { role: "assistant" } });
    expect(await p.served()).not.toContain("vitest");
    p.digest("episode", "2026-03-01", [CHANGE], { kind: "episode" });
    expect(await p.served()).toContain("vitest");
    expect(await p.served({ filter: { ...filter, where: { not: "kind:episode" } } })).not.toContain("vitest");
  });

  it.each([
    ["forget", {}],
    ["mute", { lines: [fingerprint(`- User (correction on \`jest (ci)\`): ${CHANGE}`)] }],
  ])("leave with a %s", async (event, more) => {
    const p = withRule();
    p.digest("s", "2026-03-01", [`- User (correction on \`jest (ci)\`): ${CHANGE}`]);
    expect(await p.served()).toContain(`"${CHANGE}"`);
    await p.journal(event, "s", more);
    expect(await p.served()).not.toContain("vitest");
  });

  it("count from the turn that a lesson quotes, not from when it was written", async () => {
    const lesson = `# Tests use jest\n\n${RULE}\n\nWhen: writing tests\n\n> always use jest for these ([2026-03-04](s1.md))`;
    const p = withRule({ created: "2026-06-01", last_seen: "2026-02-01", promoted_from: ["s"] }, lesson);
    p.digest("s", "2026-02-01", [
      "- User: drop mocha, try jest",
      "- User: always use jest for these",
      `- User: ${CHANGE}`,
    ]);
    const text = await p.served();
    expect(text).toContain(CHANGE);
    expect(text).not.toContain("mocha");
  });

  it("follow an agent's claim in its session, and a line of a distilled page", async () => {
    const p = withRule();
    await p.distil();
    p.digest("s", "2026-03-01", [
      "- Agent: The exporter writes parquet.",
      "- User: no, csv instead of parquet",
      `- User: ${CHANGE}`,
    ]);
    expect(await p.served({ rules: false }, "exporter")).toContain("csv instead");
    expect(await p.served({ rules: false, filter: { ...filter, where: { not: "tier:working" } } }, "unit")).toMatch(
      /jest\.\s+Later.*vitest/,
    );
  });

  it("end with the last word, where a mind changed several times", async () => {
    const p = withRule({}, "The rate limit is 100.");
    for (const month of [3, 4, 5]) p.digest(`s${month}`, `2026-0${month}-01`, [`- User: rate limit is ${month}00 now`]);
    expect(await p.served()).toMatch(/500 now"$/);
  });

  it("are found among more notes than are read whole", async () => {
    const p = withRule();
    for (let n = 0; n < 310; n++) p.digest(`s${n}`, "2026-03-01", [`- User: ${n === 7 ? CHANGE : `write page ${n}`}`]);
    expect(await p.served()).toContain(CHANGE);
  });
});
