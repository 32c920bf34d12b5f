import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { releasedHome } from "../../support/released-home.js";

test("an upgrade writes digests again, and withdraws the old patterns' junk in one run that can be undone", async () => {
  const home = releasedHome();
  const text = (name: string) => readFileSync(join(home.path, home.files[name]), "utf8");
  const there = (...names: string[]) => names.map((name) => existsSync(join(home.path, home.files[name])));
  const untouched = () => ["editedDigest", "forgottenDigest", "editedNote", "rule"].map(text);
  const before = untouched();
  const run = async () => (await home.cli("run", "digest", "promote", "--now", home.now.toISOString())).stdout;

  const [, upgrade] = /withdrawn by (upgrade-\w+)/.exec(await run()) ?? [];
  expect(there("commandPair", "bareChoice")).toEqual([false, false]);
  expect(text("digest")).toContain("## Dialogue");
  expect(untouched()).toEqual(before);

  expect(await home.cli("undo", upgrade)).toMatchObject({ code: 0 });
  await home.cli("index", "--rebuild", "--no-embed");
  expect(await run()).not.toContain("withdrawn");
  expect(there("commandPair", "bareChoice")).toEqual([true, true]);
});
