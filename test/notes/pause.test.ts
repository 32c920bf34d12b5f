import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isPaused, PAUSE_FILE, pausesAt, setPaused } from "../../notes/pause.js";
import { digest } from "../../promoters/digest/job.js";
import { makeHome, makeRun } from "../support/home.js";
import { claudeSession, readDigests } from "../support/transcripts.js";

test.each([PAUSE_FILE, `${PAUSE_FILE}.txt`])(
  "%s pauses its folder and below, and is remembered once it is gone",
  (name) => {
    const home = makeHome();
    const { paths } = home.settings;
    const file = home.write(`diary/${name}`, "");
    const cwd = join(home.path, "diary/2026");
    expect([isPaused(paths, { cwd }), isPaused(paths, { cwd: join(home.path, "diary-app") })]).toEqual([true, false]);
    rmSync(file);
    expect(pausesAt(paths, { cwd })).toMatchObject([{ kind: "file", until: expect.any(String) }]);
  },
);

test.each(["folder", "session"] as const)("what was said while a %s was paused is never digested", async (kind) => {
  const home = makeHome();
  const { settings } = home;
  const session = claudeSession().user("Look at the kiln timer").agent("It is set to an hour.");
  session.user("My therapist moved to Thursdays").agent("Noted, therapy on Thursdays.");
  session.user("Look at the kiln door").agent("The hinge is loose.");
  session.add({ type: "ai-title", aiTitle: "Kiln and therapy" }).save(home);
  const target = { kind, name: kind === "folder" ? "/made-up" : session.id };
  const timeOf = (record: number) => new Date(session.records[record].timestamp);

  setPaused(settings.paths, target, true, timeOf(2));
  expect((await digest(settings, makeRun())).counts).toMatchObject({ paused: 1 });
  expect(readDigests(home)).toEqual([]);
  setPaused(settings.paths, target, false, timeOf(3));
  await digest(settings, makeRun());
  const [{ text }] = readDigests(home);
  expect(text).toMatch(/kiln timer[\s\S]*kiln door/);
  expect(text).not.toMatch(/therap/i);
});

test("unpause says what still holds a folder paused", async () => {
  const home = makeHome();
  mkdirSync(join(home.path, "diary/2026"), { recursive: true });
  await home.cli("pause", "diary");
  expect(await home.cli("unpause", "diary/2026")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/diary\.$/m),
  });
  expect((await home.cli("unpause", "diary")).stdout).toContain("on again");
});
