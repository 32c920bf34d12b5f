import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applyChanges } from "../../archive/editor.js";
import { archive } from "../../archive/job.js";
import { finishInterrupted } from "../../archive/pending.js";
import { restoreArchive } from "../../archive/restore.js";
import { verifyArchive } from "../../archive/verify.js";
import { withIndexes } from "../../indexers/indexes.js";
import { purge } from "../../memory/archive/purge.js";
import { readJournal } from "../../notes/journal.js";
import { sha256 } from "../../notes/text.js";
import { digest } from "../../promoters/digest/job.js";
import { distil } from "../../promoters/distil/job.js";
import { expire } from "../../promoters/expire.js";
import { promote } from "../../promoters/promote/job.js";
import { noon } from "../archive/support.js";
import { type Home, makeHome, makeRun, snapshot } from "../support/home.js";
import { type Fault, withFault } from "./faults.js";

/** CI tries every write. Elsewhere a few of each job's will do. */
const STRIDE = process.env.CI ? 1 : 11;

const onIndexes = (job) => (settings, run) =>
  withIndexes(settings, async (indexes) => {
    await finishInterrupted(settings.paths);
    await indexes.refresh();
    return job(indexes, run);
  });
const on = (day) => makeRun({ now: noon(day) });

function addTranscript(home: Home, session: string, prompt: string) {
  const common = { sessionId: session, cwd: "/home/dev/shop", timestamp: "2029-12-31T10:00:00Z", entrypoint: "cli" };
  const reply = { role: "assistant", content: [{ type: "text", text: "Understood, and done." }] };
  const records = [
    { ...common, type: "user", uuid: `${session}-1`, parentUuid: null, message: { role: "user", content: prompt } },
    { ...common, type: "assistant", uuid: `${session}-2`, parentUuid: `${session}-1`, message: reply },
  ];
  home.write(`.claude/projects/shop/${session}.jsonl`, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

function addTranscripts(home: Home) {
  addTranscript(home, "s1", "From now on, always deploy the shop with pnpm, never with npm.");
  addTranscript(home, "s2", "We decided to deploy the shop on Tuesdays, because support is staffed then.");
}

/** An archive with a run behind it, and since then a rewrite, a hand edit, a deletion and a new note. */
async function addHistory(home: Home) {
  const [path, , deleted] = ["a.md", "b.md", "c.md"].map((name) => home.note(`shared/${name}`, `First ${name}`));
  await archive(home.settings, on(1));
  const change = { path, before: sha256("First a.md"), content: "Second" };
  await applyChanges(home.settings, [change], { actor: "api" });
  home.note("shared/a.md", "Third");
  home.note("shared/b.md", "Edited");
  home.note("new.md", "---\npromoted_from: a.md\n---\nNew");
  rmSync(deleted);
}

const CASES = {
  digest: { setUp: addTranscripts, job: digest },
  promote: {
    async setUp(home) {
      addTranscripts(home);
      await digest(home.settings, on(1));
    },
    job: onIndexes(promote),
  },
  distil: {
    async setUp(home) {
      await CASES.promote.setUp(home);
      await onIndexes(promote)(home.settings, on(1));
    },
    job: onIndexes(distil),
  },
  expire: {
    setUp: (home) => ["a.md", "x/b.md"].map((name) => home.note(name, `---\nexpires: 2029-01-01\n---\n${name}`)),
    job: onIndexes(expire),
  },
  "first archive": { setUp: (home) => home.note("a.md", "First"), job: archive },
  archive: { setUp: addHistory, job: archive },
  purge: {
    setUp: addHistory,
    job: onIndexes((indexes) => purge(indexes, { note: "a.md", confirmed: true }, { actor: "owner" })),
  },
  "a rewrite and a removal": {
    setUp: (home) => ["a.md", "b.md"].map((name) => home.note(name, name)),
    job: (settings) => {
      const change = (name, content) => ({ path: join(settings.paths.notes, name), before: sha256(name), content });
      return applyChanges(
        settings,
        [{ ...change("a.md", "Rewritten"), entry: { event: "correct" } }, change("b.md", null)],
        { actor: "api" },
      );
    },
  },
};

/** A crash may leave half a line in a log, which its readers pass over. */
const withoutTornLines = (text: string) => text.replace(/^\{.*[^}\n]\n/gm, "");

/** The notes, what the journal records, and every version that the archive then holds. */
async function stateOf({ settings, path }: Home) {
  const { paths } = settings;
  await archive(settings, on(21));
  expect(await verifyArchive(settings)).toMatchObject({ damage: [], unlisted: [] });
  await restoreArchive(settings, { to: join(path, "restored") });
  const read = (folder) => (existsSync(folder) ? snapshot(folder) : {});
  const live = [read(paths.notes), read(paths.digests)];
  expect(["memory", "session-digests"].map((name) => read(join(path, "restored", name)))).toEqual(live);
  const entries = [...readJournal(paths)]
    .flatMap((file) => file.entries)
    .filter(({ event }) => !/^(purge|back-off)/.test(event));
  const shelved = Object.entries(snapshot(paths.archive)).filter(([at]) => !/_journal|manifests|archive.json/.test(at));
  return {
    live,
    events: entries.map(({ event, note, file, before, after }) => [event, note, file, before, after].join(" ")).sort(),
    archived: [...new Set(shelved.map(([at, text]) => (at.includes(".jsonl") ? withoutTornLines(text) : text)))].sort(),
    spool: read(paths.spool),
  };
}

describe.each(Object.entries(CASES))("%s", (_, { setUp, job }) => {
  test.each<Fault>(["fails", "is killed"])(
    "a rerun ends in the same state, at whichever write it %s",
    async (fault) => {
      const home = makeHome();
      await setUp(home);
      const start = join(makeHome().path, "start");
      cpSync(home.path, start, { recursive: true, preserveTimestamps: true });
      const run = () => job(home.settings, on(20));
      await run();
      const expected = await stateOf(home);

      let nth = fault === "is killed" ? 1 : Math.ceil(STRIDE / 2);
      for (; ; nth += STRIDE) {
        rmSync(home.path, { recursive: true });
        cpSync(start, home.path, { recursive: true, preserveTimestamps: true });
        if (!(await withFault(fault, nth, run))) break;
        if (existsSync(join(home.settings.paths.archive, "archive.json"))) {
          expect((await verifyArchive(home.settings)).damage, `just after write ${nth}`).toEqual([]);
        }
        await run();
        expect(await stateOf(home), `after write ${nth}`).toEqual(expected);
      }
      expect(nth, "the job made too few writes to test").toBeGreaterThan(Math.max(STRIDE, 5));
    },
    300_000,
  );
});
