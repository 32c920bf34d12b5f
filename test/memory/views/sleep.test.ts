import { describe, expect, it, vi } from "vitest";
import { tryLock } from "../../../notes/lock.js";
import { readRun, saveRun } from "../../../schedules/queue.js";
import { JOBS_LOCK } from "../../../schedules/runner.js";
import { makeMemory, pluck, token } from "./support.js";

const RULE = "Always squash commits before merging.";
const NOW = { jobs: ["promote"], waitSeconds: 50 };

describe("sleep", { timeout: 120_000 }, () => {
  it("runs the jobs for one scope, dry or for real, and shows the run to that scope alone", async () => {
    const m = makeMemory();
    m.session([RULE]);
    m.session(["Never push to main."], "shop");
    const kiln = m.as(token({ project: "kiln" }));
    const dry = await kiln("sleep", { ...NOW, dryRun: true });
    expect(dry).toMatchObject({ status: "completed", reports: [{ counts: { promoted: 1 } }] });
    expect([dry.actions.join(), m.statements()]).toEqual([expect.stringContaining("squash"), []]);
    const { id } = await kiln("sleep", { ...NOW, labels: { why: "test" } });
    expect(await kiln("sleepStatus", { id })).toMatchObject({ status: "completed", labels: { why: "test" } });
    expect(m.statements()).toEqual([RULE]);
    expect(pluck((await m.ask("sleeps")).runs, "id")).toEqual([id, dry.id]);

    const shop = m.as(token({ project: "shop" }, { seesUnscoped: true }));
    expect((await shop("sleeps")).total).toBe(0);
    for (const asked of [id, "../runs/digest"])
      await expect(shop("cancelSleep", { id: asked })).rejects.toThrow("There is no such run.");
    await expect(m.as(token({}))("sleep")).rejects.toMatchObject({ code: "forbidden" });
  });

  it("cancels a pending run and a running one, and reports one whose process died", async () => {
    const m = makeMemory();
    const { paths } = m.indexes.settings;
    m.session([RULE]);
    const release = tryLock(paths, JOBS_LOCK);
    const [first, second] = [await m.ask("sleep"), await m.ask("sleep")];
    await vi.waitFor(async () => expect((await readRun(paths, first.id))?.status).toBe("running"), 60_000);
    expect((await m.ask("cancelSleep", { id: second.id })).status).toBe("canceled");
    expect((await m.ask("cancelSleep", { id: first.id })).cancelRequested).toBeDefined();
    const ended = await m.ask("sleepStatus", { id: first.id, waitSeconds: 50 });
    release?.();
    expect([ended.status, m.statements()]).toEqual(["canceled", []]);

    const id = crypto.randomUUID();
    await saveRun(paths, { ...first, id, status: "running" });
    expect(await m.ask("sleepStatus", { id, waitSeconds: 50 })).toMatchObject({ status: "failed" });
  });
});
