import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { archiveHealth } from "../../archive/health.js";
import { readVersion } from "../../archive/versions.js";
import { sha256 } from "../../notes/text.js";
import { makeArchivedHome, makeShare } from "./support.js";

// Opening a FIFO that nobody writes to blocks for good, as a call on a hung mount does.
test("reads of a hung archive give up, and leave this process's threads free", async () => {
  const home = makeArchivedHome(makeShare());
  home.note("a.md", "one");
  await home.run(1);
  home.note("a.md", "two");
  for (const path of [join(home.root, "current/a.md"), join(home.root, "archive.json")]) {
    rmSync(path);
    execFileSync("mkfifo", [path]);
  }
  home.settings.archive.timeoutSeconds = 0.5;

  const reads = Array.from({ length: 5 }, () => readVersion(home.settings, sha256("one")));
  for (const result of await Promise.allSettled([...reads, home.run(2)])) {
    expect(result).toMatchObject({ reason: { code: "unavailable" } });
  }
  expect((await stat(home.path)).isDirectory()).toBe(true);
  expect(await archiveHealth(home.settings)).toMatchObject({ files: 1 });
});
