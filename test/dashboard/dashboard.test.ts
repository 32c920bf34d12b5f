import { beforeAll, expect, test } from "vitest";
import { playStory } from "../../cli/demo/play.js";
import { withIndexes } from "../../indexers/indexes.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { transact } from "../../store/transaction.js";
import { makeHome } from "../support/home.js";
import { mockServer } from "../support/mock-server.js";
import { served } from "../support/service.js";
import { inEachBrowser } from "./browser.js";

test("the page's files come with a strict policy, and nothing else is served", async () => {
  const { urls } = await served(makeHome(), ["memory"]);
  const get = (path: string, headers = {}) => fetch(urls.memory + path, { headers });
  const policy = (await get("/")).headers.get("content-security-policy");
  expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self'");
  expect(policy).not.toMatch(/unsafe|\*|data:/);
  const { headers } = await get("/assets/main.js");
  expect(headers.get("content-type")).toContain("javascript");
  expect((await get("/assets/main.js", { "if-none-match": headers.get("etag") })).status).toBe(304);
  for (const name of ["none.js", "..%2Fmount.js"]) expect((await get(`/assets/${name}`)).status).toBe(404);
});

// These go through the demo's story in order, and the later ones change it.
inEachBrowser((open) => {
  const home = makeHome();
  let service: Awaited<ReturnType<typeof served>>;
  const visit = (view: string, options = {}) => open(`${service.urls.memory}/#/${view}`, options);
  const ask = async (operation: string, input = {}) => (await service.post(operation, input)).body;
  const titlesFound = async (query: string) =>
    (await ask("search", { query, mode: "keyword" })).hits.map(({ title }) => title);

  beforeAll(async () => {
    await withIndexes(home.settings, (indexes) => playStory(indexes, new Date()));
    service = await served(home, ["memory"]);
  });

  test("the page starts on the latest project, with what its next session is told and what a prompt would add", async () => {
    const page = await visit("");
    await page.texts("h1").toEqual(["seed-shop"]);
    const { text } = await ask("moment", { event: "session-start", project: "seed-shop" });
    await page.texts(".told").toEqual([text]);
    await page.shows(`${text.length.toLocaleString("en-GB")} characters`);
    await page.texts(".left-open p").toEqual([expect.stringContaining("German translation")]);
    await page.shows(/No model reads your sessions.* doctor/);
    const before = await ask("recalled", { counts: true });
    await page.getByRole("textbox").fill("The deploy died: JavaScript heap out of memory. Why?");
    await page.texts(".trial .served a").toContain("The build needs a 4 GB heap");
    await page.texts(".trial .told").toEqual([expect.stringContaining("--max-old-space-size=4096")]);
    const named = await page.locator(".trial .served a").allTextContents();
    expect(named).toEqual([...new Set(named)]);
    // The session has had this rule since its start, so the hook would not give it again.
    await page.getByRole("textbox").fill("Should I run npm install here, or does it break the lockfile?");
    await page.texts(".trial .served a").not.toContain("The build needs a 4 GB heap");
    expect(await page.locator(".trial .served a").allTextContents()).not.toContain("Never run npm install here");
    expect(await ask("recalled", { counts: true })).toEqual(before);
  });

  test("a session reads as a dialogue with its lessons marked, and forgetting it says what else would go", async () => {
    const page = await visit("project?name=seed-shop");
    await page.getByRole("region", { name: "Sessions" }).getByText("production build").click();
    await page.texts(".speaker").toEqual(expect.arrayContaining(["You", "Agent"]));
    await page
      .texts(".taught")
      .toEqual([
        expect.stringMatching(/ran out of memory.*The build needs a 4 GB heap/),
        expect.stringMatching(/From now on.*checkout tests/),
      ]);
    await page.press("Forget");
    await page.shows("This also forgets 2 notes");
    await page.texts(".along li").toContain("The build needs a 4 GB heap");
    await page.press("Keep it");
  });

  test("a lesson leads to the very line of its session", async () => {
    const page = await visit("project?name=seed-shop", { viewport: { width: 390, height: 500 } });
    await page.follow("Always run the checkout tests");
    await page.locator(".chain a").click();
    await expect.poll(() => page.evaluate("scrollY"), { timeout: 20_000 }).toBeGreaterThan(300);
    const line = await page.locator(".taught", { hasText: "From now on" }).boundingBox();
    expect(line?.y).toSatisfy((y) => y >= 0 && y < 400);
  });

  test("the overview says what was served to which session, and what the model cost", async () => {
    await transact(service.indexes, { actor: "promote" }, (tx) =>
      tx.record([{ event: "read", tokens: 4200, costUsd: 0.25 }]),
    );
    const page = await visit("overview");
    await page.shows("4,200 tokens, US$0.25");
    await page.locator(".served-session summary", { hasText: "low-stock badge" }).click();
    await page.locator(".served-session[open] section", { hasText: "Before a command" }).getByText("4 GB heap").click();
    await page.texts("h1").toEqual(["The build needs a 4 GB heap"]);
    await page.shows(/^to 1 session/);
  });

  test("a newer decision shows the one that it replaced, and the timeline flags what may be outdated", async () => {
    const page = await visit("timeline?project=seed-shop&tier=working");
    await page
      .texts(".replacement")
      .toEqual(["Replaces Shop database", "Possibly outdated by Spring prices", "Superseded by Shop database upgrade"]);
    await page.follow("Shop database upgrade");
    await page.locator(".notice", { hasText: "It replaces" }).getByRole("link").click();
    await page.texts("h1").toEqual(["Shop database"]);
  });

  test("the overview counts the tiers, lists the jobs and leads to the timeline", async () => {
    const { tiers } = (await service.post("overview")).body;
    const page = await visit("overview");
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
    await page.evaluate("history.back()");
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

  test("a lesson says how often it was served, and is corrected, pinned and forgotten in place", async () => {
    const page = await visit("project?name=seed-shop");
    const lesson = page.locator(".lesson", { hasText: "4 GB heap" });
    await lesson.getByText(/served to 1 session, and by its title to \d/).waitFor();
    await page.press("rules");
    await lesson.waitFor({ state: "detached" });
    await page.texts(".lesson h3").toContain("Never run npm install here");
    await page.press("all");
    await lesson.getByText("Correct").click();
    const field = lesson.getByRole("textbox");
    await field.fill((await field.inputValue()).replace("4096", "6144"));
    await page.press("Save");
    await lesson.getByText("Pin", { exact: true }).click();
    await page.texts(".told").toEqual([expect.stringContaining("6144")]);
    await lesson.getByText("Forget").click();
    await page.getByRole("dialog").getByText("The build needs a 4 GB heap").waitFor();
    await page.press("Forget it");
    await page.texts(".told").toEqual([expect.not.stringContaining("6144")]);
    await page.press("Undo");
    await lesson.getByText("Unpin").waitFor();
  });

  test("a double click rejects one candidate, which can be undone, and one decided elsewhere says so", async () => {
    const page = await visit("review");
    const { candidates, total } = await ask("review");
    const [first, second] = [0, 1].map((nth) => page.locator(".decision").nth(nth));
    await second.waitFor();
    // Firefox's driver scrolls to whatever it points at, so that comes before the measuring.
    await first.getByText("Reject").hover();
    const place = await second.boundingBox();
    await first.getByText("Reject").dblclick({ delay: 100 });
    await page.texts("nav .count").toEqual([String(total)]);
    expect([(await ask("review")).total, await second.boundingBox()]).toEqual([total - 1, place]);
    await ask("reject", { id: candidates[1].id });
    await page.press("Undo");
    await second.getByText("Decided elsewhere").waitFor();
    await page.texts(".decided").toHaveLength(1);
    expect((await ask("review")).candidates[0].id).toBe(candidates[0].id);
  });

  test("a model's proposal says why it waits and is accepted, and a conflict is settled, undone and settled", async () => {
    const page = await visit("review");
    const proposal = page.locator(".decision", { hasText: "restic restore" });
    await proposal.getByText("a rule that the person did not type").waitFor();
    expect(await proposal.getByRole("heading").textContent()).toBe("Try a restore in a scratch folder");
    await proposal.getByText("Accept").click();
    await page.shows("Accepted as a working note");
    expect(await titlesFound("restic restore")).toContain("Try a restore in a scratch folder");
    await page.press("conflicts 1");
    await page.texts(".sides mark").toEqual(["30", "40"]);
    await page.press("Keep the older");
    await page.press("Undo");
    await page.press("Keep the newer");
    await page.shows("No notes disagree");
    expect(await titlesFound("free shipping threshold")).not.toContain("Free shipping");
  });

  test("a note's HTML stays text, its images are not fetched, and only web links are links", async () => {
    const elsewhere = await mockServer((_, response) => response.end());
    const markup = [
      `<script>document.title = "ran"</script>`,
      `<img src="${elsewhere.origin}/a.png" onerror="alert(1)">`,
    ];
    const links = `![chart](${elsewhere.origin}/b.png) [one](javascript:alert(1)) [two](data:text/html,x) [three](/health)`;
    const body = `# <i>Pasted</i>\n\n${markup[0]}\n\n\`${markup[1]}\` <b>x</b>\n\n${links}`;
    await service.indexes.refresh([home.note("pasted.md", body)]);
    const page = await visit("note?id=memory/pasted.md");
    for (const text of [...markup, "<b>x</b>"]) await page.shows(text);
    expect(await page.locator("main :is(script, img, i), .prose b").count()).toBe(0);
    await page.texts(".prose a").toEqual(["Image: chart"]);
    expect(elsewhere.requests).toEqual([]);
  });

  test("every view fits a phone, and a chosen theme outlasts a reload", async () => {
    const page = await visit("", { viewport: { width: 360, height: 740 } });
    const views = {
      project: ".lesson",
      overview: ".jobs",
      search: ".entry",
      review: ".queue h2",
      timeline: ".entry",
      graph: ".drawing a",
    };
    for (const [view, content] of Object.entries(views)) {
      await page.getByRole("navigation").getByText(view).click();
      await page.locator(content).first().waitFor();
      expect(await page.evaluate("document.documentElement.scrollWidth"), view).toBeLessThanOrEqual(360);
    }
    const paper = () => page.evaluate("getComputedStyle(document.documentElement).backgroundColor");
    const light = await paper();
    await page.press("Use the dark theme");
    await page.reload();
    expect(await paper()).not.toBe(light);
  });

  test("a project is renamed and merged, and its old address still leads to it", async () => {
    const page = await visit("project?name=Home-Lab");
    await page.press("Rename");
    await page.getByLabel("New name").fill("a/b");
    await page.press("Rename it");
    await page.shows("For the new name, give a plain name");
    await page.getByLabel("New name").fill("seed-shop");
    await page.press("Rename it");
    await page.shows("already means the project");
    await page.getByLabel("New name").fill("cupboard");
    await page.getByLabel("New name").press("Enter");
    await page.texts("h1").toEqual(["cupboard"]);
    await page.press("Merge");
    await page.getByLabel("Merge into").selectOption("seed-shop");
    await page.press("Merge them");
    await page.texts("h1").toEqual(["seed-shop"]);
    await page.visit(`${service.urls.memory}/#/project?name=home-lab`);
    await page.texts(".lesson h3").toEqual(expect.arrayContaining(["Router DNS", "Deploying the shop"]));
  });
});
