import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { repairArchive } from "../../archive/repair.js";
import { verifyArchive } from "../../archive/verify.js";
import { appendJournal } from "../../notes/journal.js";
import { snapshot } from "../support/home.js";
import { makeArchivedHome } from "./support.js";

async function makeHistory() {
  const home = makeArchivedHome();
  for (const day of [1, 2, 3]) {
    home.note("a.md", `version ${day}`);
    home.note(`b${day}.md`, `note ${day}`);
    await appendJournal(home.settings.paths, [{ event: "use", actor: "test" }]);
    await home.run(day);
  }
  const manifests = readdirSync(join(home.root, "manifests")).map((name) => `manifests/${name}`);
  const loseInventory = () => rmSync(join(home.settings.paths.state, "inventory.sqlite"));
  return { ...home, manifests, loseInventory };
}

test.each(["this machine", "a new machine"])("a flipped byte in any file is found, on %s", async (machine) => {
  const home = await makeHistory();
  if (machine === "a new machine") home.loseInventory();
  for (const file of Object.keys(snapshot(home.root))) {
    const path = join(home.root, file);
    const intact = readFileSync(path);
    const flip = fc.asyncProperty(fc.nat(intact.length - 1), fc.integer({ min: 1, max: 255 }), async (at, mask) => {
      writeFileSync(
        path,
        intact.map((byte, index) => (index === at ? byte ^ mask : byte)),
      );
      // A flip that raises the format's number is refused, by name, as newer.
      const said = await verifyArchive(home.settings).then(({ damage }) => JSON.stringify(damage), String);
      expect(said).toContain(file);
    });
    await fc.assert(flip, { numRuns: process.env.CI ? 40 : 5 });
    writeFileSync(path, intact);
  }
  expect((await verifyArchive(home.settings)).damage).toEqual([]);
});

test.each([0, 1, 2])("the removal of manifest %i is found from the archive alone", async (index) => {
  const home = await makeHistory();
  home.loseInventory();
  rmSync(join(home.root, home.manifests[index]));
  expect((await verifyArchive(home.settings)).damage).toContainEqual({ path: home.manifests[index], fault: "missing" });
  await expect(home.run(4)).rejects.toMatchObject({ code: "archive_damaged" });
});

test("repair mends what this machine still has, and keeps the damaged bytes", async () => {
  const home = await makeHistory();
  const intact = snapshot(home.root);
  const oldJournal = Object.keys(intact).find((at) => /^changes.*_journal/.test(at));
  rmSync(join(home.root, "current/b1.md"));
  rmSync(join(home.root, oldJournal));
  rmSync(join(home.root, home.manifests[2]));
  truncateSync(join(home.root, home.manifests[0]), 50);
  truncateSync(join(home.root, "current/a.md"), 2);
  writeFileSync(join(home.root, "archive.json"), "?".repeat(200));
  writeFileSync(join(home.root, "changes/2030-01-02/a.md"), "rotten bytes");

  const { mended, beyondRepair } = await repairArchive(home.settings);
  expect(Object.fromEntries(mended.map(({ path, fault }) => [path, fault]))).toEqual({
    "current/b1.md": "missing",
    [oldJournal]: "missing",
    [home.manifests[2]]: "missing",
    [home.manifests[0]]: "truncated",
    "current/a.md": "truncated",
    "archive.json": "altered",
  });
  expect(beyondRepair).toEqual([{ path: "changes/2030-01-02/a.md", fault: "altered" }]);
  expect(snapshot(home.root)).toMatchObject({ ...intact, "changes/2030-01-02/a.md": "rotten bytes" });
  expect(Object.values(snapshot(join(home.root, "set-aside")))).toContain("ve");
  expect((await verifyArchive(home.settings)).damage).toEqual(beyondRepair);
});
