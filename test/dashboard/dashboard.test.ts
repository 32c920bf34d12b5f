import { appendFileSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { createToken } from "../../access/tokens.js";
import { sampleFiles } from "../../cli/demo/sample.js";
import { withIndexes } from "../../indexers/indexes.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import { makeHome } from "../support/home.js";
import { mockServer } from "../support/mock-server.js";
import { served } from "../support/service.js";
import { CHROMIUM, open } from "./browser.js";

const home = makeHome();
let service: Awaited<ReturnType<typeof served>>;

const visit = (view: string, options = {}) => open(`${service.urls.memory}/#/${view}`, options);
const titlesFound = async (query: string) =>
  (await service.post("search", { query, mode: "keyword" })).body.hits.map(({ title }) => title);

async function visitNote(name: string, text: string) {
  const path = home.note(name, text);
  await service.indexes.refresh([path]);
  return { path, page: await visit(`note?id=memory/${name}`) };
}

beforeAll(async () => {
  await withIndexes(home.settings, async (indexes) => {
    for (const { now, files } of sampleFiles(home.settings.paths, new Date())) {
      for (const [path, text] of Object.entries(files)) home.write(path, text);
      await runJobs(indexes, JOB_NAMES, { now });
    }
  });
  service = await served(home, ["memory"]);
});

test("the page's files come with a strict policy, and nothing else is served", async () => {
  const get = (path: string, headers = {}) => fetch(service.urls.memory + path, { headers });
  const policy = (await get("/")).headers.get("content-security-policy");
  expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self'");
  expect(policy).not.toMatch(/unsafe|\*|data:/);
  const { headers } = await get("/assets/main.js");
  expect(headers.get("content-type")).toContain("javascript");
  expect((await get("/assets/main.js", { "if-none-match": headers.get("etag") })).status).toBe(304);
  for (const name of ["none.js", "..%2Fmount.js"]) expect((await get(`/assets/${name}`)).status).toBe(404);
});

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  test("the overview counts the tiers, lists the jobs and leads to the timeline", async () => {
    const { tiers } = (await service.post("overview")).body;
    const page = await visit("");
    await page.texts(".flow strong").toEqual([tiers.session, tiers.working, tiers.distilled].map(String));
    await page.texts(".jobs tbody th").toEqual([...JOB_NAMES]);
    await page.shows("1 conflict to settle");
    await page.follow("one digest for each session");
    await page.texts(".entry .tier").toEqual(Array(tiers.session).fill("session"));
  });

  test("search works by keyboard, marks the words, explains a rank, and records no half-typed gap", async () => {
    const page = await visit("search?mode=keyword");
    await page.shows("The newest notes");
    await page.keyboard.type("zzyzx");
    await page.shows("Nothing found");
    await page.getByRole("searchbox").blur();
    await page.keyboard.press("/");
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("firmware updates");
    await page.texts(".entry mark").toEqual(["firmware", "update"]);
    await page.getByText("Why it ranks here").click();
    await page.shows("The passage has the words");
    await page.getByLabel("project").selectOption("seed-shop");
    await page.shows("Nothing found");
    await page.press("Clear filters");
    await page.shows("Router DNS");
    await page.getByRole("searchbox").press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.texts("h1").toEqual(["Router DNS"]);
    await page.goBack();
    await page.texts(".entry h3").toEqual(["Router DNS"]);
    expect((await service.post("health")).body.gaps.count).toBe(0);
  });

  test("a distilled line leads to its working note, its transcript turn and the graph", async () => {
    const page = await visit("timeline?tier=distilled&project=seed-shop");
    await page.locator(".entry h3 a").first().click();
    await page.locator(".sheet li", { hasText: "Never run npm install" }).getByRole("link").click();
    await page.texts("h1").toEqual(["Never run npm install here"]);
    await page.texts(".chain cite").toEqual(["turn 4 of the transcript"]);
    await page.locator(".related .chip", { hasText: "seed-shop" }).click();
    await page.locator(".drawing a", { hasText: "NAS" }).first().locator("circle").click();
    await page.texts(".related .statement").toEqual(["NAS"]);
    await page.locator(".note-links").getByText("Power cuts").click();
    await page.locator(".sheet").getByRole("link", { name: "nas" }).click();
    await page.getByRole("region", { name: "Linked from" }).getByText("Router DNS").waitFor();
  });

  test("a note is corrected, compared, pinned, forgotten and brought back", async () => {
    const { path, page } = await visitNote("greenhouse.md", "# Greenhouse\n\nThe vent opens at 24 degrees.\n");
    await page.press("Correct");
    await page.getByRole("textbox").fill("# Greenhouse\n\nThe vent opens at 27 degrees.");
    await page.press("Save");
    await page.press("Versions");
    await page.texts(".diff mark").toEqual(["24", "27"]);
    await page.press("Pin");
    await page.shows("Unpin");
    expect(readFileSync(path, "utf8")).toMatch(/pinned: true[\s\S]*27 degrees/);
    await page.press("Forget");
    await page.press("Forget it");
    await page.shows("It has left recall");
    expect(await titlesFound("greenhouse")).toEqual([]);
    await page.follow("review");
    await page.press("forgotten");
    await page.press("Bring it back");
    await page.shows("Nothing has been forgotten");
    expect(await titlesFound("greenhouse")).toEqual(["Greenhouse"]);
  });

  test("a correction never overwrites an edit made meanwhile, and stays in the field", async () => {
    const { path, page } = await visitNote("compost.md", "Turn it weekly.\n");
    await page.press("Correct");
    await page.getByRole("textbox").fill("Turn it daily.");
    appendFileSync(path, "Keep it damp.\n");
    await page.press("Save");
    await page.shows("has changed since it was read");
    expect(await page.getByRole("textbox").inputValue()).toBe("Turn it daily.");
    expect(readFileSync(path, "utf8")).toContain("Keep it damp.");
  });

  test("candidates are accepted and rejected, and a conflict is settled", async () => {
    const page = await visit("review");
    await page.locator(".decision", { hasText: "WebP" }).getByText("Accept").click();
    await page.texts(".statement").toEqual(["I like to see temperatures in Celsius."]);
    await page.press("Reject");
    await page.shows("No candidates are waiting");
    expect(await titlesFound("WebP")).toContain("We use WebP for product photos");
    await page.press("conflicts 1");
    await page.texts(".sides mark").toEqual(["30", "40"]);
    await page.press("Keep the newer");
    await page.shows("No notes disagree");
    expect(await titlesFound("free shipping threshold")).not.toContain("Free shipping");
    await page.texts("nav .count").toEqual([]);
  });

  test("a note's HTML stays text, its images are not fetched, and only web links are links", async () => {
    const elsewhere = await mockServer((_, response) => response.end());
    const markup = [
      `<script>document.title = "ran"</script>`,
      `<img src="${elsewhere.origin}/a.png" onerror="alert(1)">`,
    ];
    const links = `![chart](${elsewhere.origin}/b.png) [one](javascript:alert(1)) [two](data:text/html,x) [three](/health)`;
    const { page } = await visitNote(
      "pasted.md",
      `# <i>Pasted</i>\n\n${markup[0]}\n\n\`${markup[1]}\` <b>x</b>\n\n${links}`,
    );
    for (const text of [...markup, "<b>x</b>"]) await page.shows(text);
    expect(await page.locator("main :is(script, img, i), .prose b").count()).toBe(0);
    await page.texts(".prose a").toEqual(["Image: chart"]);
    expect(elsewhere.requests).toEqual([]);
  });

  test("every view fits a phone, and a chosen theme outlasts a reload", async () => {
    const page = await visit("", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
    const views = { overview: ".jobs", search: ".entry", review: ".queue h2", timeline: ".entry", graph: ".drawing a" };
    for (const [view, content] of Object.entries(views)) {
      await page.getByRole("navigation").getByText(view).click();
      await page.locator(content).first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth"), view).toBeLessThanOrEqual(360);
    }
    const paper = () => page.evaluate("getComputedStyle(document.documentElement).backgroundColor");
    const dark = await paper();
    await page.press("Use the light theme");
    await page.reload();
    expect(await paper()).not.toBe(dark);
  });

  test("it asks for a token, shows only that token's notes, and says when the service is gone", async () => {
    const locked = makeHome({ auth: { required: true } });
    locked.note("mine.md", "---\nscope: { user: one }\n---\n# Mine\n\nSow in March.");
    locked.note("theirs.md", "---\nscope: { user: two }\n---\n# Theirs\n\nSow in April.");
    const { token } = await createToken(locked.settings.paths, { user: "one" });
    const { urls, stop } = await served(locked, ["memory"]);
    const page = await open(`${urls.memory}/`);
    await page.getByLabel("Token").fill("stillroom_wrong");
    await page.press("Open");
    await page.shows("was not accepted");
    await page.getByLabel("Token").fill(` ${token} `);
    await page.press("Open");
    await page.shows("only to a token that sees every note");
    await page.texts(".flow strong").toEqual(["0", "1", "0"]);
    await page.reload();
    await page.follow("timeline");
    await page.texts(".entry h3").toEqual(["Mine"]);
    await page.follow("Mine");
    await page.shows("Why it is here");
    expect(await page.getByRole("button", { name: /Correct|Forget/ }).count()).toBe(0);
    await stop();
    await page.follow("timeline");
    await page.shows("Stillroom is not answering");
    await page.press("Sign out");
    expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage])")).not.toContain(token);
  });
});
