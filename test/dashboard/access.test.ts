import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createToken, revokeToken } from "../../access/tokens.js";
import { saveProposal } from "../../promoters/promote/proposals.js";
import { runJobs } from "../../schedules/runner.js";
import { makeHome } from "../support/home.js";
import { served } from "../support/service.js";
import { inEachBrowser, type Tab, withShortcuts } from "./browser.js";

const STORED = "JSON.stringify([sessionStorage, localStorage])";
const NO_JOBS = { digest: false, promote: false, distil: false, expire: false, archive: false };

async function start(config = {}) {
  const home = makeHome({ schedule: NO_JOBS, ...config });
  const path = home.note("mine.md", "---\nid: mine\nscope: { user: one }\n---\n# Leeks\n\nSow in March.");
  home.note("theirs.md", "---\nscope: { user: two }\n---\n# Theirs\n\nSow in April.");
  const { paths } = home.settings;
  const propose = () =>
    saveProposal(paths, {
      id: "m-0123456789ab",
      kind: "fact",
      scope: { user: "one" },
      statement: "Leeks are sown early.",
      evidence: [{ note: "mine", path, quote: "Sow in March.", day: "2026-02-01", mark: "" }],
      score: 6,
      reasons: [],
      sessions: [],
      fields: {},
    });
  return { paths, propose, ...(await served(home, ["memory"])) };
}

async function signIn(page: Tab, token: string) {
  await page.getByLabel("Token").fill(token);
  await page.press("Open");
}

inEachBrowser((open) => {
  test("a token sees only its own notes, is offered nothing that it may not do, and hears when the service is gone", async () => {
    const { urls, paths, propose, stop } = await start({ auth: { required: true } });
    await propose();
    const { token } = await createToken(paths, { user: "one" });
    const page = await open(`${urls.memory}/#/review`);
    await signIn(page, "stillroom_wrong");
    await page.shows("was not accepted");
    await signIn(page, ` ${token} `);
    await page.shows("Leeks are sown early.");
    await page.shows("Your token may only read.");
    await page.texts(".decision button").toEqual([]);
    await page.reload();
    await page.follow("overview");
    await page.shows("only to a token that sees every note");
    await page.texts(".flow strong").toEqual(["0", "1", "0"]);
    await page.follow("timeline");
    await page.texts(".entry h3").toEqual(["Leeks"]);
    await page.follow("Leeks");
    await page.shows("Why it is here");
    expect(await page.getByRole("button", { name: /Correct|Forget/ }).count()).toBe(0);
    await stop();
    await page.follow("timeline");
    await page.shows("Stillroom is not answering");
  });

  test("signing out, or a revoke, closes every tab's views and leaves nothing for the next person", async () => {
    const { urls, paths } = await start({ auth: { required: true } });
    const { token } = await createToken(paths, { user: "one", access: "write" });
    const address = `${urls.memory}/#/note?id=mine`;
    const page = await open(address);
    const other: Tab = await withShortcuts(await page.context().newPage()).visit(address);
    for (const tab of [other, page]) {
      await tab.bringToFront();
      await signIn(tab, token);
      await tab.shows("Sow in March.");
    }
    await page.press("Pin");
    await page.shows("Pinned.");
    await page.press("Sign out");
    for (const tab of [page, other]) {
      await tab.shows("This memory needs a token");
      expect(await tab.evaluate(`document.title + location.hash + ${STORED}`)).not.toMatch(/Leeks|mine|stillroom_/);
    }
    await signIn(page, token);
    await page.follow("timeline");
    await page.shows("Sow in March.");
    await page.texts(".toast").toEqual([]);
    await revokeToken(paths, token);
    await page.idle();
    await page.shows("It may have been revoked");
    expect(await page.evaluate(`document.body.textContent + ${STORED}`)).not.toMatch(/March|stillroom_/);
  });

  test("a kept token that is refused does not lock a service that needs none", async () => {
    const { urls } = await start();
    const page = await open(`${urls.memory}/#/timeline`);
    await page.evaluate("localStorage.setItem('stillroom.token', 'stillroom_stale')");
    await page.reload();
    await page.shows("None is needed here");
    await page.texts(".entry h3").toHaveLength(2);
    expect(await page.evaluate(STORED)).not.toContain("stale");
  });

  test("nothing needs you only while that is known to be so", async () => {
    const { urls, paths, indexes, propose, post } = await start();
    await post("feedback", { id: "mine", value: "up" });
    await runJobs(indexes, ["archive"], {});
    const page = await open(`${urls.memory}/`);
    const attention = "[aria-label='Needs attention']";
    await page.shows("Nothing needs you");
    await page.shows("The archive keeps 2 versions");

    const busy = {
      error: { code: "unavailable", message: "Busy since 2026-02-01T09:30:00Z. Run `stillroom doctor`." },
    };
    await page.route("**/status", (route) => route.fulfill({ status: 503, json: busy }));
    await page.refocus();
    await page.shows(/could not be read. Busy since 1 Feb 2026/);
    const { command } = (await post("whoami")).body;
    await page.texts(`${attention} code`).toEqual([`${command} doctor`]);
    await page.unroute("**/status");
    await page.refocus();
    await page.shows("Nothing needs you");

    await propose();
    await page.idle();
    await page.shows("1 candidate to accept or reject");
    await post("reject", { id: "m-0123456789ab" });
    rmSync(paths.archive, { recursive: true });
    await runJobs(indexes, ["archive"], {});
    await page.refocus();
    await page.shows("The archive job is failing");
    await page.texts(`${attention} .command`).toContain(`${command} run archive`);
    expect(await page.locator("main").textContent()).not.toMatch(/Nothing needs you|`|\d\dT\d\d:/);
  });
});
