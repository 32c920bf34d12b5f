import { appendFileSync, readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { merge } from "../../dashboard/note/merge.js";
import { makeHome } from "../support/home.js";
import { served } from "../support/service.js";
import { inEachBrowser } from "./browser.js";

test("keeping both loses no line that either wrote, and adds nothing where only one edited", () => {
  const texts = fc.array(fc.constantFrom("a", "b", "c", "d", ""), { minLength: 1 }).map((lines) => lines.join("\n"));
  const property = fc.property(texts, texts, texts, (base, theirs, mine) => {
    expect([merge(base, base, mine), merge(base, theirs, base), merge(base, mine, mine)]).toEqual([mine, theirs, mine]);
    const written = `${theirs}\n${mine}`.split("\n").filter((line) => !base.split("\n").includes(line));
    expect(merge(base, theirs, mine).split("\n")).toEqual(expect.arrayContaining(written));
  });
  fc.assert(property);
});

inEachBrowser((open) => {
  const home = makeHome();
  let service: Awaited<ReturnType<typeof served>>;
  beforeAll(async () => {
    service = await served(home, ["memory"]);
  });
  const titlesFound = async (query: string) =>
    (await service.post("search", { query, mode: "keyword" })).body.hits.map(({ title }) => title);

  async function visitNote(name: string, text: string) {
    const path = home.note(name, text);
    await service.indexes.refresh([path]);
    return { path, page: await open(`${service.urls.memory}/#/note?id=memory/${name}`) };
  }

  async function correct(name: string, text: string, draft: string) {
    const { path, page } = await visitNote(name, text);
    await page.press("Correct");
    await page.getByRole("textbox").fill(draft);
    return { path, page };
  }

  test("a note is corrected once however often the keys are pressed, compared, restored and pinned", async () => {
    const { path, page } = await correct("vent.md", "The vent opens at 24 degrees.\n", "The vent opens at 27 degrees.");
    const saves: string[] = [];
    page.on("request", (request) => request.url().endsWith("/update") && saves.push(request.url()));
    await page.getByRole("textbox").evaluate((field) => {
      for (const _ of [1, 2]) field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true }));
    });
    await page.texts(".toast").toEqual(["Corrected."]);
    await page.press("versions");
    await page.texts(".diff mark").toEqual(["24", "27"]);
    expect(saves).toHaveLength(1);
    await page.locator(".versions li button").last().click();
    await page.press("Restore this version");
    await page.texts(".diff mark").toEqual(["27", "24"]);
    await page.getByRole("button", { name: "Pin" }).dblclick();
    await page.shows("Unpin");
    expect(readFileSync(path, "utf8")).toMatch(/pinned: true[\s\S]*24 degrees/);
  });

  test("a note is forgotten and brought back", async () => {
    const { page } = await visitNote("greenhouse.md", "# Greenhouse\n\nIt is heated.\n");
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

  test("an edit made meanwhile is shown beside the draft, and both can be kept", async () => {
    const { path, page } = await correct("compost.md", "Turn it weekly.\n", "Turn it daily.");
    appendFileSync(path, "Keep it damp.\n");
    await page.press("Save");
    await page.texts(".theirs").toEqual(["Turn it weekly.\nKeep it damp."]);
    await expect.poll(() => page.getByText("has changed since it was read").count()).toBe(0);
    expect(await page.getByRole("textbox").inputValue()).toBe("Turn it daily.");
    expect(readFileSync(path, "utf8")).toContain("weekly");
    await page.press("Keep both");
    await page.getByRole("textbox").press("ControlOrMeta+Enter");
    await page.shows("Corrected.");
    expect(readFileSync(path, "utf8")).toBe("Turn it daily.\nKeep it damp.\n");
  });

  test("a draft is dropped only when the person agrees, and outlasts its note", async () => {
    const { path, page } = await correct("hose.md", "Drain it in autumn.\n", "Drain it before frost.");
    const address = page.url();
    for (const leave of [() => page.follow("timeline"), () => page.press("Cancel")]) {
      const [question] = await Promise.all([page.answer("dismiss"), leave()]);
      expect(question).toContain("Discard");
      await expect.poll(() => page.evaluate("location.href")).toBe(address);
    }
    rmSync(path);
    await page.refocus();
    await page.shows("There is no such memory");
    expect(await page.getByRole("textbox").inputValue()).toBe("Drain it before frost.");
    await Promise.all([page.answer("accept"), page.follow("timeline")]);
    await page.texts("h1").toEqual(["Timeline"]);
  });
});
