import { describe, expect, test } from "vitest";
import { appendJournal } from "../../notes/journal.js";
import { periodIn } from "../../recall/period.js";
import { search } from "../../recall/search.js";
import { found, indexed } from "../support/indexes.js";

const now = new Date("2026-06-17T12:00");
const dated = (day: string, body: string, more = "") => `---\ncreated: ${day}\n${more}\n---\n${body}`;

describe("dates in a query", () => {
  test.each([
    ["in March", "2026-03-01", "2026-03-31"],
    ["last November", "2025-11-01", "2025-11-30"],
    ["on 3rd of May, 2023", "2023-05-03", "2023-05-03"],
    ["Feb 2024", "2024-02-01", "2024-02-29"],
    ["2025-12-24", "2025-12-24", "2025-12-24"],
    ["in 2021", "2021-01-01", "2021-12-31"],
    ["yesterday", "2026-06-16", "2026-06-16"],
    ["last week", "2026-06-08", "2026-06-14"],
    ["last month", "2026-05-01", "2026-05-31"],
    ["the past three days", "2026-06-14", "2026-06-17"],
    ["two weeks ago", "2026-05-31", "2026-06-06"],
    ["last Friday", "2026-06-12", "2026-06-12"],
  ])("%s", (query, from, to) => expect(periodIn(`what broke ${query}?`, now)?.period).toMatchObject({ from, to }));

  test.each(["the sun server", "sat solver", "you may march on", "port 2049", "the last commit"])(
    "%s has none",
    (query) => {
      expect(periodIn(query, now)).toBeUndefined();
    },
  );

  test("favour the notes of that time", async () => {
    const body = "The printer jammed.";
    const { indexes } = await indexed({
      "a.md": dated("2026-03-10", body),
      "b.md": dated("2026-06-10", body),
      "c.md": dated("2026-05-01", body),
    });
    expect((await found(indexes, "printer in March", { now }))[0]).toBe("a.md");
    expect((await found(indexes, "printer last week", { now }))[0]).toBe("b.md");
    expect((await found(indexes, "what happened last month", { now }))[0]).toBe("c.md");
  });
});

test("tier and age break a tie, and never bury a better match", async () => {
  const { indexes } = await indexed({
    "old.md": dated("2020-01-01", "The kiln is hot."),
    "new.md": dated("2026-06-01", "The kiln is hot."),
    "distilled/page.md": dated("2026-06-01", "The kiln is hot."),
    "digest.md": dated("2015-01-01", "The kiln glaze cracked.", "tier: session"),
  });
  expect(await found(indexes, "kiln hot", { now })).toEqual(["page.md", "new.md", "old.md", "digest.md"]);
  expect((await found(indexes, "kiln glaze", { now }))[0]).toBe("digest.md");
});

test("a word that is still being typed finds the words that it starts", async () => {
  const { indexes } = await indexed({ "a.md": "The greenhouse is warm." });
  expect([await found(indexes, "greenh"), await found(indexes, "greenh", { tentative: true })]).toEqual([[], ["a.md"]]);
});

test("an explanation adds up to the score", async () => {
  const { indexes } = await indexed({ "a.md": "# Kiln\nFire it slowly.", "b.md": "The kiln shelf." });
  for (const { score, explain = {} } of (await search(indexes, "kiln fire", { mode: "keyword", explain: true })).hits) {
    expect(Object.values(explain).reduce((sum, share) => sum + share)).toBeCloseTo(score, 2);
  }
});

test("a superseded note leaves recall at once, and answers as of its own time", async () => {
  const { indexes } = await indexed({
    "old.md": dated("2026-01-01", "The proxy port is 8080."),
    "new.md": dated("2026-05-01", "The proxy port is 9090.", "supersedes: [[old]]"),
    "distilled/page.md": dated(
      "2026-02-01",
      "# Page\n\n- The proxy port is 8080. [2026-01-01](../old.md)",
      "promoted_from: [memory/old.md]",
    ),
  });
  expect(await found(indexes, "proxy port")).toEqual(["new.md"]);
  expect(await found(indexes, "proxy port", { filter: { asOf: "2026-03-01" } })).toEqual(["old.md"]);
});

test("a distilled page and its source are one hit", async () => {
  const { indexes } = await indexed({
    "source.md": "The proxy port is 8080.",
    "distilled/page.md": dated(
      "2026-02-01",
      "# Page\n\n- The proxy port is 8080. [2026-01-01](../source.md)",
      "promoted_from: [memory/source.md]",
    ),
  });
  expect(await found(indexes, "proxy port")).toHaveLength(1);
});

test("a distilled page hides no source whose line it does not show, or that says more of the query", async () => {
  const others = Array.from(
    { length: 8 },
    (_, nth) => `- Shelf ${nth} in the store room holds the spare cables and fans.`,
  );
  const lines = [
    "- The proxy port is 8080. [2026-01-01](../listener.md)",
    "- The proxy runs as a service. [2026-01-01](../service.md)",
    ...others,
    "- The proxy is restarted on Sundays. [2026-01-01](../restart.md)",
  ];
  const { indexes } = await indexed({
    "listener.md": "The proxy port is 8080.",
    "service.md": "The proxy runs as a service. Its unit file also opens the firewall for that port.",
    "restart.md": "The proxy is restarted on Sundays.",
    "distilled/page.md": dated(
      "2026-02-01",
      `# Proxy port\n\n${lines.join("\n")}`,
      "promoted_from: [memory/listener.md]",
    ),
  });
  const [first, ...rest] = (await search(indexes, "proxy port", { mode: "keyword" })).hits;
  expect(first.title).toBe("Proxy port");
  expect(first.text).not.toContain("Sundays");
  expect(rest.map(({ title }) => title)).toEqual(["service", "restart"]);
});

test("a possibly outdated note is marked, and follows the newer one however well it matches", async () => {
  const { indexes } = await indexed({
    "old.md": "The proxy port is 8080.",
    "new.md": "We moved the proxy over to 9090 last night.",
  });
  await appendJournal(indexes.settings.paths, [
    { event: "outdate", actor: "promote", note: "memory/old.md", by: "memory/new.md" },
  ]);
  await indexes.refresh([]);
  expect((await search(indexes, "proxy port", { mode: "keyword" })).hits).toMatchObject([
    { title: "new" },
    { title: "old", outdatedBy: "memory/new.md" },
  ]);
});

describe("the semantic index", () => {
  const long = (last: string) =>
    ["Apples", "Boats", "Clocks", last].map((topic) => `## ${topic}\n\n${topic} are described here.`).join("\n\n");

  test("embeds each distinct passage once, so an edit or a copy costs only what is new", async () => {
    const { home, indexes } = await indexed({ "a.md": long("Drums") });
    expect(await indexes.semantic.catchUp()).toBe(4);
    home.note("a.md", long("Eagles"));
    home.note("copy.md", long("Drums"));
    await indexes.refresh();
    expect(await indexes.semantic.catchUp()).toBe(1);
    expect((await search(indexes, "birds of prey")).hits[0]).toMatchObject({ file: "memory/a.md", line: 13 });
  });

  test("starts afresh for another model, while keywords answer", async () => {
    const { home, indexes } = await indexed({ "a.md": "The puppy is asleep." });
    await indexes.semantic.catchUp();
    home.configure({ embedding: { passagePrefix: "passage: " } });
    indexes.reopen(home.settings);
    expect(await search(indexes, "puppy")).toMatchObject({
      hits: [{ title: "a" }],
      degraded: [expect.stringContaining("not embedded yet")],
    });
    expect(await found(indexes, "dog", { mode: "hybrid" })).toEqual([]);
    await indexes.semantic.catchUp();
    expect(await found(indexes, "dog", { mode: "hybrid" })).toEqual(["a.md"]);
  });

  test("lets meaning beat a stray shared word, and says when nothing is relevant", async () => {
    const { indexes } = await indexed({
      "vet.md": "The puppy needs vaccinations from the veterinarian.",
      "hair.md": "The hairdresser takes no appointment on Mondays.",
    });
    await indexes.semantic.catchUp();
    expect((await found(indexes, "dog doctor shots appointment", { mode: "hybrid" }))[0]).toBe("vet.md");
    expect((await search(indexes, "quantum chromodynamics")).notices).toEqual(["Nothing relevant was found."]);
    expect((await search(indexes, "puppy vaccinations")).notices).toEqual([]);
  });
});

test("a lesson that is found by its line on when it matters shows what it says", async () => {
  const statement = "Turn the changelog's open section into a dated version, commit it, and then tag that commit. "
    .repeat(4)
    .trim();
  const body = `# Changelog first\n\n${statement}\n\nWhen: The user asks to publish a release.\n\n> ${"All are in place. ".repeat(12)} ([2026-03-04](s1.md))`;
  const { indexes } = await indexed({ "lesson.md": dated("2026-02-01", body, "source: stillroom-promote\nturn: 4") });
  const { hits } = await search(indexes, "publish a release", { mode: "keyword" });
  expect(hits).toMatchObject([{ text: statement, line: 8 }]);
});
