import { utimesSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { makeHome } from "../support/home.js";
import { served } from "../support/service.js";
import { inEachBrowser } from "./browser.js";

const TITLES = ".entry h3";
const PATHS = ["orders", "invoices", "refunds"].map((name) => `packages/server/src/${name}/handler.ts`);

inEachBrowser((open) => {
  const home = makeHome();
  let service: Awaited<ReturnType<typeof served>>;
  const visit = (view: string, options = {}) => open(`${service.urls.memory}/#/${view}`, options);
  const note = (title: string, fields: object, text: string) =>
    home.note(`${title.replaceAll(" ", "-")}.md`, renderNote(fields, `# ${title}\n\n${text}`));
  // Noon in UTC is already the next day in Auckland.
  const noon = new Date(`${new Date(Date.now() - 5 * 86_400_000).toJSON().slice(0, 10)}T12:30Z`);

  beforeAll(async () => {
    for (let nth = 0; nth < 50; nth++) {
      const text = `The glaze ${"firing ".repeat(nth % 7)}of batch ${nth} held.`;
      note(`Batch ${nth}`, { created: `2025-01-0${1 + (nth % 2)}`, project: "kiln", tags: ["glaze"] }, text);
    }
    utimesSync(note("Undated", {}, "The wheel squeaks."), noon, noon);
    note("Wheel", { created: "2025-03-01", project: "studio", tags: ["tools"] }, "The wheel is belt driven.");
    for (const [nth, path] of PATHS.entries()) {
      note(`Route ${nth}`, { created: "2024-05-01" }, `We keep Atlas in \`${path}\`.`);
    }
    for (let nth = 0; nth < 5; nth++) note(`Atlas ${nth}`, { created: "2024-04-01" }, "We moved Atlas again.");
    note("Lodging", { created: "2024-03-01", edges: [{ from: "Zephyr", relation: "hosts", to: "Atlas" }] }, "Moved.");
    for (const [nth, title] of ["Fix the lid", "Review the code", "Review the code", "Review the code"].entries()) {
      const fields = { tier: "session", project: "archive", created: `2023-01-0${nth + 1}` };
      home.note(`session-${nth}.md`, renderNote(fields, `# ${title}\n\nDone.`));
    }
    for (let nth = 0; nth < 5; nth++) note(`Shelf ${nth}`, { created: "2023-06-01", project: `shelf-${nth}` }, "Oak.");
    const handOver = `# Oil the lid\n- Goal: Oil the lid${", slowly".repeat(60)}.\n- Result: It turns freely.`;
    home.note("oiled.md", renderNote({ tier: "session", project: "shelf-0", created: "2023-06-01" }, handOver));
    service = await served(home, ["memory"]);
  });

  test("a session in the timeline shows what came of it", async () => {
    const page = await visit("timeline?project=shelf-0&tier=session");
    await page.texts(".entry p").toEqual(["It turns freely."]);
  });

  test("a date filter goes by the day that is shown, where the viewer is, with or without `created`", async () => {
    const page = await visit("overview", { timezoneId: "Pacific/Auckland" });
    await page.locator(".bars a").click();
    await page.texts(TITLES).toEqual(["Undated"]);
    const shown = new Date(noon.getTime() + 86_400_000).toJSON().slice(0, 10);
    expect(await page.getByLabel("from", { exact: true }).inputValue()).toBe(shown);
    await page.texts(".moment h2").toEqual([expect.stringMatching(`^${Number(shown.slice(8))} `)]);
    await page.visit(`${service.urls.memory}/#/search?mode=keyword&q=wheel&from=${shown}&to=${shown}`);
    await page.texts(".entry time").toEqual([expect.stringMatching(`^${Number(shown.slice(8))} `)]);
    await page.visit(`${service.urls.memory}/#/search?mode=keyword&q=squeaks&to=${noon.toJSON().slice(0, 10)}`);
    await page.shows("Nothing found");
  });

  test("the overview's chart reaches back to the newest note", async () => {
    const quiet = makeHome();
    quiet.note("kiln.md", renderNote({ created: new Date(Date.now() - 60 * 86_400_000).toJSON() }, "It is lit."));
    const page = await open(`${(await served(quiet, ["memory"])).urls.memory}/#/overview`);
    await page.locator(".bars a").waitFor();
    await page.texts("[aria-label=Span] [aria-pressed=true]").toEqual(["90 days"]);
  });

  test("a project means that project alone, while the API's own `project` still adds notes of none", async () => {
    const page = await visit("search?mode=keyword&q=wheel");
    await page.texts(TITLES).toHaveLength(2);
    await page.getByLabel("project").selectOption("studio");
    await page.texts(TITLES).toEqual(["Wheel"]);
    await page.visit(`${service.urls.memory}/#/timeline?project=studio`);
    await page.texts(".moment h3").toEqual(["Wheel"]);
    const { hits } = (await service.post("search", { query: "wheel", mode: "keyword", project: "studio" })).body;
    expect(hits).toHaveLength(2);
  });

  test("a hit's tag leads to all of its notes, each once though notes arrive", async () => {
    const page = await visit("search?mode=keyword&q=glaze");
    await page.follow("#glaze");
    await page.texts(".moment h3").toHaveLength(40);
    expect(await page.getByLabel("tag").inputValue()).toBe("glaze");
    await service.indexes.refresh([note("Batch late", { tags: ["glaze"] }, "It crazed.")]);
    await page.press("Show earlier");
    await page.texts(TITLES).toHaveLength(50);
    expect(new Set(await page.locator(TITLES).allTextContents()).size).toBe(50);
    await page.getByLabel("tag").selectOption("tools");
    await page.texts(TITLES).toEqual(["Wheel"]);
  });

  test("more hits join below those already read, and Back finds them all and the place", async () => {
    const page = await visit("search?mode=keyword&q=glaze+firing");
    await page.texts(TITLES).toHaveLength(20);
    const first = await page.locator(TITLES).allTextContents();
    await page.press("Show more");
    await page.texts(TITLES).toHaveLength(40);
    const all = await page.locator(TITLES).allTextContents();
    expect([all.slice(0, 20), new Set(all).size]).toEqual([first, 40]);
    const link = page.locator(`${TITLES} a`).nth(33);
    await link.scrollIntoViewIfNeeded();
    const place = await page.evaluate<number>("scrollY");
    await link.click();
    await page.shows("Why it is here");
    await page.evaluate("history.back()");
    await page.texts(TITLES).toEqual(all);
    await expect.poll(() => page.evaluate("scrollY")).toBeCloseTo(place, -1);
    expect(place).toBeGreaterThan(2000);
  });

  test("on a phone, every filter that is set is on the screen, and can be removed", async () => {
    const viewport = { width: 390, height: 800 };
    const page = await visit("timeline?tier=working&project=studio&tag=tools&from=2025-01-01", { viewport });
    await page.texts(".filters .chip").toEqual(["working", "studio", "#tools", "from 1 Jan 2025"]);
    await page.press("Filters");
    for (const control of await page.locator(".filters :is(button, select, input)").all()) {
      const { x, width } = (await control.boundingBox()) ?? { x: -1, width: 0 };
      expect([x >= 0, x + width <= 390]).toEqual([true, true]);
    }
    await page.locator(".filters .chip", { hasText: "#tools" }).click();
    await page.texts(".filters .chip").toHaveLength(3);
  });

  test("an older project is chosen from a list, and its sessions of one title fold together", async () => {
    const page = await visit("project");
    await page.texts(".switcher a").toHaveLength(6);
    await page.getByLabel("Other projects").selectOption("archive");
    await page.texts("h1").toEqual(["archive"]);
    await page.texts("[aria-label=Sessions] a:visible").toEqual(["Review the code", "Fix the lid"]);
    await page.getByText("2 more with this title").click();
    await page.texts("[aria-label=Sessions] a:visible").toHaveLength(4);
  });

  test("the graph opens what was typed, tells paths apart, and leads to the notes behind a count and a tie", async () => {
    const page = await visit("graph");
    await page.locator(".drawing a").first().waitFor();
    await page.getByRole("searchbox").pressSequentially("atlas\n");
    await page.texts(".related .statement").toEqual(["Atlas"]);
    await page.texts(".drawing text").toEqual(expect.arrayContaining(["…/orders/handler.ts", "…/refunds/handler.ts"]));
    const { mentions } = (await service.post("entities", { query: "atlas" })).body.entities[0];
    await page.shows(`Named in ${mentions} notes`);
    await page.press("Show more");
    await page.texts("[aria-label='Named in'] li").toHaveLength(mentions);
    const tie = page.locator(".ties > li", { hasText: "hosts" });
    await tie.getByText("Where it is said").click();
    await tie.getByRole("link", { name: "Lodging" }).click();
    await page.texts("h1").toEqual(["Lodging"]);
  });
});
