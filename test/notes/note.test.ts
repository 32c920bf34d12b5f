import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseDate } from "../../notes/dates.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { editFrontmatter, renderNote } from "../../notes/frontmatter-edit.js";
import { parseNote } from "../../notes/note.js";
import { decodeText, shorten } from "../../notes/text.js";

const parse = (text: string | Buffer) => parseNote(decodeText(Buffer.from(text)), "/notes/some-note.md");
const facts = ({ body, fields, ...rest }: ReturnType<typeof parse>) => rest;

describe("a note as people save it", () => {
  const clean =
    "---\ntier: distilled\ncreated: 2026-03-04\nowner_agent: kiln\ntags: [ops]\n---\n# Kiln\n\nFire it slowly.\n";

  test.each<[string, string | Buffer]>([
    ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["carriage returns alone", clean.replaceAll("\n", "\r")],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le").swap16()],
    [
      "other key case",
      clean.replace("tier", "Tier").replace("created", "CREATED").replace("owner_agent", "Owner-Agent"),
    ],
    ["other value case", clean.replace("distilled", "Distilled")],
    ["spaces after the fences", clean.replaceAll("---\n", "---  \n")],
    ["`date` for `created`", clean.replace("created", "date")],
    ...["4 March 2026", "March 4th, 2026", "2026/3/4", "Wed, 04 Mar 2026", "'2026-03-04'", "20260304"].map(
      (date): [string, string] => [date, clean.replace("2026-03-04", date)],
    ),
    ...["ops", "'#Ops'", "['#Ops']", '"ops,"'].map((tags): [string, string] => [
      `tags: ${tags}`,
      clean.replace("[ops]", tags),
    ]),
  ])("%s reads the same", (_, text) => expect(facts(parse(text))).toEqual(facts(parse(clean))));

  test.each([":", ":\u00A0"])("with %j after each key, the values are kept and the fault is named", (colon) => {
    expect(parse(clean.replaceAll(": ", colon))).toMatchObject({
      tier: "distilled",
      created: "2026-03-04",
      problems: [expect.stringContaining("not valid YAML")],
    });
  });

  test("an edit keeps carriage returns as line ends", () => {
    expect(editFrontmatter("---\ra: 1 # why\rb: 2\r---\rbody", { a: "x", b: undefined, c: "y" })).toBe(
      "---\ra: x # why\rc: y\r---\rbody",
    );
  });

  test("blank lines may come before the frontmatter", () => {
    expect(parse(`\n\n${clean}`)).toMatchObject({ tier: "distilled", passages: [{ line: 9 }] });
  });

  test("a date that could be two days is named, not guessed", () => {
    expect(parse("---\ncreated: 03/04/2026\n---\nx")).toMatchObject({
      created: undefined,
      problems: [expect.stringMatching(/2026-03-04 or 2026-04-03/)],
    });
    expect(parse("---\nexpires: 2026-02-30\n---\nx").problems[0]).toMatch(/expires "2026-02-30" is not a date/);
    expect(parseDate("25.12.2026")).toMatchObject({ day: "2026-12-25" });
  });

  test("a time with no zone stays on its local day, and a title that looks like a date stays text", () => {
    process.env.TZ = "Asia/Tokyo";
    expect(parse("---\ncreated: 2026-03-04 23:30:00\ntitle: 2026-03-04\n---\n")).toMatchObject({
      created: "2026-03-04",
      title: "2026-03-04",
    });
    expect(parse("---\ncreated: 2026-03-04T16:00:00Z\n---\n").created).toBe("2026-03-05");
    delete process.env.TZ;
  });
});

describe("frontmatter", () => {
  test("sound keys outlive a broken one, on every read", () => {
    for (const _ of [1, 2]) {
      const note = parse("---\ndescription: Rule: drain first\ntags: [ops]\n---\nBody");
      expect(note).toMatchObject({ tags: ["ops"], body: "Body", fields: { description: "Rule: drain first" } });
      expect(note.problems[0]).toMatch(/not valid YAML/);
    }
  });

  test.each([
    "---\nHarbour Club minutes\n---\nrest",
    "---js\n{ a: (globalThis.ran = true) }\n---\n",
    "---\ntier: working\nno end",
  ])("%j is all body", (text) => {
    expect(parse(text)).toMatchObject({ body: text, tier: undefined });
    expect(globalThis).not.toHaveProperty("ran");
  });

  test("aliases that multiply or loop are refused, and the rest is kept", () => {
    const levels = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(9)}]`);
    for (const yaml of [`k0: &k0 [x]\n${levels.join("\n")}`, "k: &k [*k]"]) {
      const note = parse(`---\ntier: working\n${yaml}\n---\nBody`);
      expect(note).toMatchObject({ tier: "working", body: "Body", problems: [expect.any(String)] });
      expect(JSON.stringify(note).length).toBeLessThan(5000);
    }
  });

  test("an edit changes only its own line", () => {
    const text = "\uFEFF---\r\n# why\r\nTier:  working # for now\r\nodd: 0123\r\n---\r\nBody\r\n";
    expect(editFrontmatter(text, { tier: "distilled" })).toBe(text.replace("working", "distilled"));
    expect(editFrontmatter(text, { odd: undefined })).toBe(text.replace("odd: 0123\r\n", ""));
    expect(editFrontmatter("Body\n", { pinned: true })).toBe("---\npinned: true\n---\nBody\n");
    expect(() => editFrontmatter("---\na: b: c\n---\n", { tier: "x" })).toThrow(/left alone/);
  });

  test("any edit keeps every other byte", () => {
    const others = fc.shuffledSubarray([
      "# note",
      "a: [1,  2]",
      "b: 'x' # why",
      "c:\n  - 1\n  - 2",
      "d: |\n  text",
      "e:",
      "",
    ]);
    const target = fc.constantFrom("key: old", "key:\n  - old", "key: |\n  old", "key:", "key: [old]");
    fc.assert(
      fc.property(
        others,
        fc.nat(),
        target,
        fc.constantFrom("\n", "\r\n"),
        fc.string({ unit: "grapheme" }),
        (lines, at, old, end, value) => {
          const cut = at % (lines.length + 1);
          const [head, tail] = [
            ["---", ...lines.slice(0, cut), ""],
            [...lines.slice(cut), "---", "Body"],
          ].map((part) => part.join("\n").replaceAll("\n", end));
          const edited = editFrontmatter(`${head}${old.replaceAll("\n", end)}${end}${tail}`, { key: value });
          expect([edited.startsWith(`${head}key:`), edited.endsWith(end + tail)]).toEqual([true, true]);
          expect(readFrontmatter(edited).fields.key).toBe(value);
        },
      ),
    );
  });

  test("any text written as a value comes back as that value", () => {
    const tricky = fc
      .array(fc.oneof(fc.string(), fc.constantFrom("\n---\n", "\nscope: x\n", ": ", "#", "\r", "\u2028---")))
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(
        tricky,
        (value) => void expect(readFrontmatter(renderNote({ value }, "Body")).fields).toEqual({ value }),
      ),
    );
  });
});

describe("text", () => {
  test("the title is never a fence or a comment in code", () => {
    expect(parse("---\ntitle: Boiler reset\n---\n```\n# install\n```").title).toBe("Boiler reset");
    expect(parse("```\n# install\n```").title).toBe("some-note");
  });

  test("passages know their headings and lines", () => {
    expect(parse("---\na: b\n---\n# Top\n\nOne.\n\n## Sub\n\nTwo.\n\n# Next\nThree.").passages).toEqual([
      { line: 4, headings: ["Top"], text: "# Top\n\nOne." },
      { line: 8, headings: ["Top", "Sub"], text: "## Sub\n\nTwo." },
      { line: 12, headings: ["Next"], text: "# Next\nThree." },
    ]);
  });

  test("Obsidian's links, tags and aliases are read, outside code", () => {
    const note = parse(
      "---\naliases: [Oven]\n---\nSee [[Glaze#Mix|this]] and [it](a%20b.md). #Pottery/raku `#no` #4\n```\n#include\n```",
    );
    expect(note).toMatchObject({ aliases: ["Oven"], links: ["Glaze", "a b.md"], tags: ["pottery/raku"] });
  });

  test("every visible line is in a passage, at its own number", () => {
    const line = fc.constantFrom(
      "",
      "# Head",
      "```",
      "- item",
      "    code",
      "> quote",
      "[a]: b",
      "<div>",
      "word ".repeat(70).trim(),
      "===",
    );
    fc.assert(
      fc.property(fc.array(line, { maxLength: 40 }), (lines) => {
        const placed = parse(lines.join("\n")).passages.flatMap(({ line, text }) =>
          text.split("\n").map((row, nth) => [line + nth, row]),
        );
        expect(placed.filter(([, row]) => row)).toEqual(
          lines.map((row, nth) => [nth + 1, row]).filter(([, row]) => row),
        );
      }),
    );
  });

  test("arbitrary bytes never throw", () => {
    const piece = fc.oneof(
      fc.uint8Array(),
      fc.constantFrom("---\n", "a: ", "[", "*x", "&x ", "\n", "? ", "!!", "{").map((text) => Buffer.from(text)),
    );
    fc.assert(
      fc.property(
        fc.array(piece),
        (pieces) => void expect(parse(Buffer.concat([Buffer.from("---\n"), ...pieces])).title).toBeTypeOf("string"),
      ),
      { numRuns: 400 },
    );
  });

  test.each(["[[", "](", "<!--", "`", "#a ", " ", "\n", "> ", "- ", "*"])(
    "a megabyte of %j is read to its end",
    (unit) => {
      expect(parse(`${unit.repeat(1_000_000 / unit.length)}\n\nquince`).passages.at(-1)?.text).toContain("quince");
    },
  );

  test("shortened text is never cut inside a character", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 12 }), (text, most) => {
        expect(shorten(text, most)).toMatch(/^\P{Cs}*$/u);
        expect(shorten(text, most).length).toBeLessThanOrEqual(most);
      }),
    );
  });
});
