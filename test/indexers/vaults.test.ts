import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { archive } from "../../archive/job.js";
import { verifyArchive } from "../../archive/verify.js";
import { findProblems } from "../../memory/health/problems.js";
import { parseNote } from "../../notes/note.js";
import { makeHome, makeRun } from "../support/home.js";
import { found, indexed, indexesOf } from "../support/indexes.js";

const shown = (text: string) =>
  parseNote(text, "a.md")
    .passages.map((passage) => passage.text)
    .join("\n");

test("links among many notes of one name resolve, with work that grows in line with their number", async () => {
  const recordsRead = async (folders: number) => {
    const { home, indexes } = await indexed({});
    for (let nth = 0; nth < folders; nth++) {
      home.note(`f${nth}/README.md`, `[next](../f${(nth + 1) % folders}/README.md) [[f0/README]]`);
      home.note(`f${nth}/use.md`, "[[README]]");
    }
    home.note("top.md", "[[README]]");
    const parse = vi.spyOn(JSON, "parse");
    await indexes.refresh();
    const count = parse.mock.calls.length;
    parse.mockRestore();

    const linked = (name: string) =>
      indexes.metadata.targets(indexes.metadata.resolve(name).row, "links").map(({ path }) => basename(dirname(path)));
    expect([linked("f7/README").sort(), linked("f7/use"), linked("top")]).toEqual([["f0", "f8"], ["f7"], []]);
    rmSync(join(home.settings.paths.notes, "f8"), { recursive: true });
    await indexes.refresh();
    expect(linked("f7/README")).toEqual(["f0"]);
    return count;
  };
  expect(await recordsRead(120)).toBeLessThan(5 * (await recordsRead(30)));
});

test.each([
  ["المدرسة", "ذهب إلى المَدْرَسَةِ"],
  ["المَدْرَسَةِ", "ذهب إلى المدرسة"],
  ["احمد", "أحمـــد"],
  ["كتاب", "کتاب"],
  ["שלום", "שָׁלוֹם"],
])("%s finds %s", async (query, text) => {
  const { indexes } = await indexed({ "a.md": text, "b.md": "قلم" });
  expect(await found(indexes, query)).toEqual(["a.md"]);
});

test("a colour, a selector or a heading's name is no tag", () => {
  const text = `<span style="color: #D94F2B; fill: #fff">red</span> #kiln, in #A1B2C3 [[Firing #cones]] #facade

<style>
p { color: #abc } #main { top: 0 }
</style>`;
  expect(parseNote(text, "a.md").tags).toEqual(["facade", "kiln"]);
});

test("Obsidian's comments are not quoted, and every line keeps its number", () => {
  const text =
    "Open %% #hidden aside %%daily.\r\n\r\n%%\r\n# Draft\r\n\r\n```\r\nx\r\n```\r\n%%\r\n\r\n# Hours\r\n\r\nNine.";
  expect(parseNote(text, "a.md")).toMatchObject({
    title: "Hours",
    tags: [],
    passages: [{ text: "Open daily." }, { line: 11, text: "# Hours\n\nNine." }],
  });
});

test("nor is an HTML comment of several paragraphs", () => {
  const { passages, tags } = parseNote("<!-- Draft #hidden\n\nOpen at ten.\n-->\nOpen at nine.", "a.md");
  expect([passages, tags]).toMatchObject([[{ line: 5, text: "Open at nine." }], []]);
});

test.each([
  "```html\n<!-- one\ntwo -->\n```",
  "Type <!-- to open,\n\nand --> to close.",
  "Use `%%time` or `%%capture`.",
  "```mermaid\n%% one\ngraph TD\n%% two\n```",
  "It rose by 5%% in all.",
  "---\nid: m-0123456789ab\n---\nUse %%time before %%capture.",
])("%j has no comment", (text) => {
  expect(shown(text)).toBe(text.replace(/^---[\s\S]*---\n/, ""));
});

test.each([
  ["compressed-json", `${"N4KAkARALgngDg".repeat(18)}\n\n${"Uw9+Lg/Q".repeat(30)}==`],
  ["json", '{\n\t"type": "excalidraw",\n\t"elements": []\n}'],
])("a drawing kept as %s gives only its words", (language, data) => {
  const text = `==⚠  Switch to EXCALIDRAW VIEW in the menu ⚠==\n\nGlaze room\n\n\`\`\`${language}\n${data}\n\`\`\`\n`;
  expect(shown(text)).toBe("Glaze room");
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is reported until it is changed", async () => {
  const home = makeHome({ schedule: { digest: false } });
  const { notes } = home.settings.paths;
  home.note("sound.md", "kiln");
  const [file, folder, picture] = ["café.md", "été", "café.png"].map((name) =>
    Buffer.from(join(notes, name), "latin1"),
  );
  mkdirSync(folder);
  for (const path of [file, picture]) writeFileSync(path, "walrus");
  const indexes = await indexesOf(home);
  await indexes.refresh([file.toString()]);
  const named = [expect.stringMatching(/caf.\.md.*not UTF-8/), expect.stringMatching(/.t..*not UTF-8/)];
  const unreadable = async () => (await findProblems(indexes)).find(({ code }) => code === "notes_unreadable")?.details;
  expect(await unreadable()).toEqual(named);
  expect((await archive(home.settings, makeRun())).problems.sort()).toEqual(named);
  expect((await verifyArchive(home.settings)).leftOut.sort()).toEqual(named);

  renameSync(file, join(notes, "café.md"));
  renameSync(folder, join(notes, "été"));
  await indexes.refresh();
  expect([await unreadable(), await found(indexes, "walrus")]).toEqual([undefined, ["café.md"]]);
});
