import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repairArchive } from "../../archive/repair.js";
import { checkHealth } from "../../cli/doctor/health.js";
import { checkArchive } from "../../cli/doctor/mounts.js";
import { findProblems } from "../../memory/health/problems.js";
import { tryLock } from "../../notes/lock.js";
import { saveProposal } from "../../promoters/promote/proposals.js";
import { lockOf, recordStart } from "../../schedules/history.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import { runInChild } from "../../services/keepers/jobs.js";
import { makeShare } from "../archive/support.js";
import { makeMemory } from "./views/support.js";

async function healthy(config = {}) {
  const memory = makeMemory(config);
  memory.home.note("a.md", "walrus");
  await runJobs(memory.indexes, JOB_NAMES);
  const codes = async (options = {}) => (await findProblems(memory.indexes, options)).map(({ code }) => code);
  expect(await codes()).toEqual([]);
  return { ...memory, paths: memory.indexes.settings.paths, codes };
}

test("an archive that is gone shows at once, in status, doctor and a new session, until it is back", async () => {
  const { ask, home, paths, codes } = await healthy();
  renameSync(paths.archive, `${paths.archive}-away`);
  const { health, attention } = await ask("status");
  expect(health).toMatchObject([{ code: "archive_missing", command: expect.stringMatching(/ archive init$/) }]);
  expect(health[0].message).not.toContain("`");
  expect((await ask("resume")).warning).toContain(attention[0]);
  expect(await checkHealth(home.settings)).toMatchObject([{ status: "fault", message: health[0].message }]);
  expect(await checkArchive(home.settings)).toEqual([]);
  renameSync(`${paths.archive}-away`, paths.archive);
  expect(await codes()).toEqual([]);
});

test.each([
  ["current", {}],
  ["manifests", {}],
  ["current", { archive: { path: makeShare() } }],
])("an archive that has lost its %s/ shows at once, until it is repaired", async (folder, config) => {
  const { indexes, paths, codes } = await healthy(config);
  rmSync(join(paths.archive, folder), { recursive: true });
  expect(await codes()).toEqual(["archive_damaged"]);
  await repairArchive(indexes.settings);
  expect(await codes()).toEqual([]);
});

test("a copy that is gone shows after the next run, with no verify", async () => {
  const { home, indexes, paths, codes } = await healthy();
  home.note("b.md", "kiln");
  await runJobs(indexes, ["archive"]);
  rmSync(join(paths.archive, "current/a.md"));
  await runJobs(indexes, ["archive"]);
  expect(await codes()).toEqual(["archive_damaged"]);
  await repairArchive(indexes.settings);
  expect(await codes()).toEqual([]);
});

test("an archive.path that is changed to no folder shows before the job runs", async () => {
  const { home, indexes, codes } = await healthy();
  home.configure({ archive: { path: "~/nas" } });
  indexes.reopen(home.settings);
  expect(await codes()).toEqual(["archive_missing"]);
  mkdirSync(join(home.path, "nas"));
  expect(await codes()).toEqual([]);
});

test("a mount that hangs or is bare is named, and does not hold up a new session", async () => {
  const { indexes, paths, codes } = await healthy({ archive: { path: makeShare() } });
  rmSync(join(paths.archive, "archive.json"));
  expect(await codes()).toEqual(["archive_missing"]);
  execFileSync("mkfifo", [join(paths.archive, "archive.json")]);
  indexes.settings.archive.timeoutSeconds = 0.2;
  expect(await codes()).toEqual(["archive_silent"]);
  expect(await codes({ isHurried: true })).toEqual([]);
});

test("a mistyped setting shows, and so does each scheduled run that it stops", async () => {
  const { home, indexes, ask, codes } = await healthy();
  home.configure({ shedule: {} });
  expect(await codes()).toEqual(["invalid_settings"]);
  const task = { signal: new AbortController().signal, log: { warn() {}, info() {}, error() {} } };
  await runInChild(indexes.settings, ["digest", "expire"], task);
  const { jobs, health } = await ask("status");
  expect(jobs.filter(({ failing }) => failing)).toHaveLength(2);
  expect(health).toMatchObject([{}, { code: "job_failed", message: expect.stringContaining('"shedule"') }]);
  home.configure({});
  await runJobs(indexes, ["digest", "expire"]);
  expect(await codes()).toEqual([]);
});

test("a job that runs for hours is stuck, and one that was killed has failed", async () => {
  const { indexes, paths, codes } = await healthy();
  const die = tryLock(paths, lockOf("promote"));
  await recordStart(paths, "promote", { id: "promote-1", started: new Date().toISOString() });
  expect(await codes()).toEqual([]);
  expect(await codes({ now: new Date(Date.now() + 4 * 3_600_000) })).toContain("job_stuck");
  die();
  expect(await findProblems(indexes)).toMatchObject([{ code: "job_failed", job: "promote" }]);
  await runJobs(indexes, ["promote"]);
  expect(await codes()).toEqual([]);
});

test("status counts what waits for review", async () => {
  const { ask, note, paths } = await healthy();
  expect((await ask("status")).review).toEqual({ candidates: 0, contradictions: 0 });
  const path = note("glaze", { id: "glaze" }, "The glaze ran.");
  const evidence = [{ note: "glaze", path, quote: "The glaze ran.", day: "2026-03-01", mark: "" }];
  const draft = { id: "m-1", kind: "fact", scope: {}, statement: "Thin the glaze.", score: 1, evidence };
  await saveProposal(paths, { ...draft, reasons: [], sessions: [], fields: {} });
  expect((await ask("status")).review).toEqual({ candidates: 1, contradictions: 0 });
});

test.each([
  ["lines that are not JSON", "one\ntwo\n"],
  ["one line that is no record", "[1, 2]"],
])("a transcript of %s is a problem until it is put right, in any line ends", async (_, content) => {
  const { home, indexes, codes } = await healthy();
  const path = home.write(".claude/projects/shop/s1.jsonl", content);
  for (let run = 0; run < 2; run++) {
    await runJobs(indexes, ["digest"]);
    expect(await findProblems(indexes)).toMatchObject([{ job: "digest", details: [expect.stringContaining(path)] }]);
  }
  const said = (role, uuid, parentUuid, content) =>
    JSON.stringify({ type: role, uuid, parentUuid, sessionId: "s1", cwd: "/srv/shop", message: { role, content } });
  const reply = [{ type: "text", text: "The uploader now retries." }];
  home.write(path, `${said("user", "1", null, "Fix the uploader.")}\r${said("assistant", "2", "1", reply)}\r`);
  expect(await runJobs(indexes, ["digest"])).toMatchObject([{ counts: { written: 1 } }]);
  expect(await codes()).toEqual([]);
});
