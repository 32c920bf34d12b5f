import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { moveNotes } from "../../../archive/editor.js";
import { context } from "../../../recall/context.js";
import { mockChat } from "../../support/mock-chat.js";
import { makePipeline } from "../../support/pipeline.js";

const LESSONS = [
  "Glaze needs a day to dry before the firing.",
  "Never open the lid above 200 degrees.",
  "Shelves crack when wet, so dry them with the fan.",
];
const SOUND = { text: "Glaze needs a day to dry, and wet shelves crack.", lessons: [1, 3] };
const reply = (...sentences) => ({ json: { paragraphs: [{ subject: "drying", sentences }] } });

async function studio(script, config = {}) {
  const chat = await mockChat(script);
  const p = makePipeline({ writer: { url: chat.url }, ...config });
  const paths = LESSONS.map((text, n) => p.note(`n${n}`, { project: "kiln", created: `2026-01-0${n + 1}` }, text));
  const summary = () =>
    p
      .pages()[0]
      .text.split(/^## /m)
      .find((part) => part.startsWith("Summary"))
      ?.replace(/\[[\d-]+\]\(.*?(\w+)\.md\)/g, "$1")
      .split("\n")
      .slice(1)
      .filter(Boolean);
  return { ...p, chat, paths, summary };
}

describe("a page's summary", () => {
  it("links each sentence to its lessons, from a question that holds only their text", async () => {
    const p = await studio(reply(SOUND, { text: "Do not open the lid above 200 degrees", lessons: [2] }));
    await p.distil();
    expect(p.summary()).toEqual([
      "**Drying.** Glaze needs a day to dry, and wet shelves crack. n0 n2",
      "Do not open the lid above 200 degrees. n1",
    ]);
    expect(p.chat.questions.map(({ input }) => input)).toEqual([
      LESSONS.map((text, n) => `${n + 1}. ${text}`).join("\n"),
    ]);
  });

  it("keeps only the plain lines where the lessons do not bear it out, and does not ask again", async () => {
    const p = await studio(
      reply(
        { text: "Never open the lid above 300 degrees.", lessons: [2] },
        { text: "Open the lid above 200 degrees.", lessons: [2] },
        { text: "Dry wet shelves with the torch.", lessons: [3] },
        { text: "Glaze needs a day to dry.", lessons: [1, 9] },
      ),
    );
    await p.distil();
    await p.indexes.refresh(undefined, { rebuild: true });
    await p.distil();
    expect(p.summary()).toBeUndefined();
    for (const text of LESSONS) expect(p.pages()[0].text).toContain(`- ${text}`);
    expect(p.chat.questions).toHaveLength(1);
  });

  it("is carried to the next page, unpaid, when a lesson only moves", async () => {
    const p = await studio(reply(SOUND));
    await p.distil();
    const [before, { key, sha }] = [p.summary(), p.indexes.metadata.byPath(p.paths[0]) ?? expect.unreachable()];
    const to = join(p.indexes.settings.paths.expired, "2026-04-02/n0.md");
    await moveNotes(p.indexes.settings, [{ from: p.paths[0], to, before: sha, note: key }], { actor: "expire" });
    expect((await p.distil({ days: 28 })).counts.written).toBe(1);
    expect(p.summary()).toEqual(before);
    expect(p.chat.questions).toHaveLength(1);
  });

  it("loses a sentence as soon as one of its lessons is superseded", async () => {
    const p = await studio(reply(SOUND));
    await p.distil();
    const recalled = async () =>
      (await context(p.indexes, "wet shelves", { mode: "keyword", filter: { tiers: ["distilled"] } })).text;
    expect(await recalled()).toContain("Glaze needs a day");
    p.note("new", { project: "kiln", created: "2026-02-01", supersedes: "memory/n0.md" }, "Glaze dries in an hour.");
    await p.indexes.refresh();
    expect(await recalled()).not.toContain("Glaze needs a day");
  });

  it("comes on a later run after an outage", async () => {
    const p = await studio({ status: 400 });
    expect((await p.distil()).problems).toEqual([expect.stringContaining("Summaries wait")]);
    expect(p.summary()).toBeUndefined();
    p.chat.reply(reply(SOUND));
    await p.distil();
    expect(p.summary()).toHaveLength(1);
  });

  it.each([{ promote: { exclude: ["kiln"] } }, { distil: { summaries: false } }])(
    "is not asked for with %j",
    async (config) => {
      const p = await studio(reply(SOUND), config);
      expect((await p.distil()).counts.written).toBe(1);
      expect(p.chat.questions).toEqual([]);
    },
  );
});
