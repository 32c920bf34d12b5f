import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { tryLock, withLock } from "../../notes/lock.js";
import { recordRun } from "../../schedules/history.js";
import { JOB_NAMES, type JobName } from "../../schedules/jobs.js";
import { JOBS_LOCK, runJobs } from "../../schedules/runner.js";
import { startScheduler } from "../../schedules/scheduler.js";
import { dueJobs, timetable } from "../../schedules/timetable.js";
import { type Home, makeHome } from "../support/home.js";
import { indexed } from "../support/indexes.js";

async function ran(home: Home, jobs: readonly JobName[], time: string, error?: { code: string; message: string }) {
  const started = new Date(time).toISOString();
  for (const job of jobs)
    await recordRun(home.settings.paths, job, {
      id: job,
      job,
      started,
      finished: started,
      dryRun: false,
      counts: {},
      problems: [],
      error,
    });
}

test("slots that passed during sleep are caught up once each, in the order that notes flow", async () => {
  const home = makeHome();
  await ran(home, JOB_NAMES, "2026-03-06T12:00");
  expect(await dueJobs(home.settings, new Date("2026-03-06T12:04"))).toEqual([]);
  expect(await dueJobs(home.settings, new Date("2026-03-06T12:05"))).toEqual(["promote"]);
  expect(await dueJobs(home.settings, new Date("2026-03-07T09:00"))).toEqual([
    "digest",
    "promote",
    "expire",
    "archive",
  ]);
  expect(await dueJobs(home.settings, new Date("2026-03-20T09:00"))).toEqual(JOB_NAMES);
});

test("the archive runs on the night whose 02:30 does not exist", async () => {
  process.env.TZ = "America/New_York";
  const home = makeHome();
  await ran(home, JOB_NAMES, "2026-03-08T01:50");
  expect(await dueJobs(home.settings, new Date("2026-03-08T03:35"))).toContain("archive");
  delete process.env.TZ;
});

test("settings move a job, turn it off, or are refused by name", async () => {
  const home = makeHome({ schedule: { digest: "*/5 * * * *", archive: false } });
  const jobs = await timetable(home.settings, new Date("2026-03-06T12:01"));
  expect(jobs[0]?.nextRun).toBe(new Date("2026-03-06T12:05").toISOString());
  expect(jobs[4]).toMatchObject({ job: "archive", missed: undefined, nextRun: undefined });
  home.configure({ schedule: { promote: "nightly" } });
  await expect(timetable(home.settings, new Date())).rejects.toThrow(/schedule.promote: "nightly"/);
});

test("a failed job is tried again after a pause, and stops failing once it succeeds", async () => {
  const home = makeHome();
  await ran(home, ["archive"], "2026-03-06T02:30", { code: "archive_missing", message: "No archive." });
  expect(await dueJobs(home.settings, new Date("2026-03-06T02:30:30"))).not.toContain("archive");
  expect(await dueJobs(home.settings, new Date("2026-03-06T02:46"))).toContain("archive");
  await ran(home, ["archive"], "2026-03-06T02:46");
  expect((await timetable(home.settings, new Date("2026-03-06T03:00")))[4]).toMatchObject({
    failing: false,
    lastFailure: { job: "archive" },
  });
});

test("two runs never overlap", async () => {
  const { indexes } = await indexed({});
  await withLock(indexes.settings.paths, JOBS_LOCK, () =>
    expect(runJobs(indexes, ["expire"], { waitMs: 20 })).rejects.toMatchObject({ code: "locked" }),
  );
});

test("node-cron wakes the scheduler at each slot", async () => {
  const off = Object.fromEntries(JOB_NAMES.map((job) => [job, false]));
  const home = makeHome({ schedule: { ...off, expire: "* * * * * *" } });
  const runs: unknown[] = [];
  const run = async (jobs: JobName[]) => {
    runs.push(jobs);
    await ran(home, jobs, new Date().toISOString());
  };
  const stop = startScheduler(home.settings, { run, onError: (error) => runs.push(error), firstDelayMs: 60_000 });
  await expect.poll(() => runs.slice(0, 2), { timeout: 20_000 }).toEqual([["expire"], ["expire"]]);
  await stop();
});

test("a run by hand that fails is retried within minutes, however recent the last success", async () => {
  const home = makeHome();
  const isDueAt = async (time: string) => (await dueJobs(home.settings, new Date(time))).includes("archive");
  await ran(home, ["archive"], "2026-03-06T02:30");
  for (const minute of ["00", "01", "03"])
    await ran(home, ["archive"], `2026-03-06T10:${minute}`, { code: "archive_missing", message: "No archive." });
  expect([await isDueAt("2026-03-06T10:06"), await isDueAt("2026-03-06T10:07")]).toEqual([false, true]);
  const saved = new Date("2026-03-06T10:04");
  utimesSync(home.settings.paths.config, saved, saved);
  expect(await isDueAt("2026-03-06T10:04")).toBe(true);
});

test.each([undefined, { code: "bug", message: "It broke." }])(
  "a run dated a year ahead does not stop its job (error: %j)",
  async (error) => {
    const home = makeHome();
    await ran(home, JOB_NAMES, "2027-03-06T12:00", error);
    expect(await dueJobs(home.settings, new Date("2026-03-06T12:10"))).toEqual(JOB_NAMES);
    await ran(home, JOB_NAMES, "2026-03-06T12:10");
    expect(await dueJobs(home.settings, new Date("2026-03-06T12:11"))).toEqual([]);
  },
);

test("while the archive job hangs, the other jobs still run, by hand and on schedule", async () => {
  const off = Object.fromEntries(JOB_NAMES.map((job) => [job, false]));
  const { home, indexes } = await indexed({}, { schedule: { ...off, expire: "* * * * * *", archive: "* * * * * *" } });
  const release = tryLock(home.settings.paths, "archive-folder");
  const hung = runJobs(indexes, ["archive"]);
  await expect.poll(async () => (await timetable(home.settings, new Date()))[4]?.runningSince).toBeDefined();
  expect(await runJobs(indexes, ["digest"], { waitMs: 20 })).toMatchObject([{ job: "digest", problems: [] }]);

  const runs: string[] = [];
  const run = async ([job]: JobName[]) => void (runs.push(job) && job === "archive" && (await hung));
  const stop = startScheduler(home.settings, { run, onError: () => {}, firstDelayMs: 0 });
  await expect.poll(() => runs.slice(0, 3), { timeout: 20_000 }).toEqual(["expire", "archive", "expire"]);
  release();
  await stop();
});
