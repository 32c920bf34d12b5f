import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, snapshot } from "../support/home.js";
import { makeArchivedHome } from "./support.js";

async function makeTwoDays() {
  const home = makeArchivedHome();
  home.note("a.md", "Port 1\n");
  const gone = home.note("x/#4 R&D.md", "Deleted on the second day.\n");
  await home.run(1);
  home.note("a.md", "Port 2\n");
  rmSync(gone);
  await home.run(2);
  return home;
}

test("a session with the archive's commands", async () => {
  const home = await makeTwoDays();
  expect((await home.cli("history", "a.md")).stdout).toContain("-Port 1\n+Port 2");

  expect((await home.cli("archive", "restore", "--to", "then", "--at", "1 Jan 2030")).code).toBe(0);
  expect(snapshot(join(home.path, "then"))).toMatchObject({ "memory/a.md": "Port 1\n" });
  expect(await home.cli("archive", "restore", "--to", "then")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("left alone"),
  });

  home.write(join(home.root, "current/a.md"), "Port 9\n");
  const verified = await home.cli("archive", "verify");
  expect([verified.code, verified.stdout.split("\n")[0]]).toEqual([1, "altered: current/a.md"]);

  expect((await home.cli("archive", "purge", "a.md")).code).toBe(2);
  expect(snapshot(home.settings.paths.notes)).toEqual({ "a.md": "Port 2\n" });
});

test.runIf(process.env.CI)("the recipe in docs/formats.md recovers notes without Stillroom", async () => {
  expect(() => execFileSync("jq", ["--version"]), "the recipe needs jq").not.toThrow();
  const home = await makeTwoDays();
  home.note("purged.md", "Erased.\n");
  await home.run(3);
  await home.cli("archive", "purge", "purged.md", "--yes");
  const recipe = /^at=[^`]+/m.exec(readFileSync(join(ROOT, "docs/formats.md"), "utf8"))[0];
  execFileSync("bash", ["-c", recipe.replace("2026", "2031")], { cwd: home.root, env: home.env });
  expect(snapshot(join(home.path, "recovered"))).toEqual({ "memory/a.md": "Port 2\n" });
});
