import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../archive/editor.js";
import { repairArchive } from "../../archive/repair.js";
import { listSpool } from "../../archive/spool.js";
import { takeTurn } from "../../archive/turn.js";
import { verifyArchive } from "../../archive/verify.js";
import { readVersion } from "../../archive/versions.js";
import { sha256 } from "../../notes/text.js";
import { makeArchivedHome, makeShare } from "./support.js";

const replace = (home, path, before, content) =>
  applyChanges(home.settings, [{ path, before: sha256(before), content }], { actor: "test" });

test("a machine leaves the archive alone while another is writing to it, but not for ever", async () => {
  const share = makeShare();
  const [a, b] = [makeArchivedHome(share), makeArchivedHome(share)];
  await a.run(1);
  await takeTurn(a.settings.paths);
  a.write(join(share, "incoming/staged"), "on its way");
  await expect(b.run(1)).rejects.toMatchObject({ code: "conflict" });
  const waiting = readdirSync(join(share, "incoming")).sort();
  expect(waiting).toEqual([expect.stringMatching(/^machine-/), "staged"]);
  utimesSync(join(share, "incoming", waiting[0]), new Date("2020-01-01"), new Date("2020-01-01"));
  await b.run(1);
  expect(readdirSync(join(share, "incoming"))).toEqual([]);
});

test("a run whose staged copies were swept away commits nothing, and keeps its spool", async () => {
  const home = makeArchivedHome(makeShare());
  await replace(home, home.note("a.md", "only in the spool"), "only in the spool", "new");
  const sweep = () => {
    for (const name of readdirSync(join(home.root, "incoming"))) rmSync(join(home.root, "incoming", name));
  };
  await expect(home.run(1, { explain: sweep })).rejects.toMatchObject({ code: "conflict" });
  await home.run(2);
  expect(await listSpool(home.settings.paths)).toEqual([]);
  expect(String(await readVersion(home.settings, sha256("only in the spool")))).toBe("only in the spool");
  expect((await verifyArchive(home.settings)).damage).toEqual([]);
});

test("the spool is not drained of a version whose copy is not on the shelves", async () => {
  const home = makeArchivedHome();
  const path = home.note("a.md", "one");
  await home.run(1);
  rmSync(join(home.root, "current/a.md"));
  await replace(home, path, "one", "two");
  expect((await home.run(2)).problems).toEqual([expect.stringMatching(/a\.md is missing.*repair/)]);
  expect(await listSpool(home.settings.paths)).toEqual([sha256("one")]);
  expect((await repairArchive(home.settings)).beyondRepair).toEqual([]);
  expect([(await home.run(3)).problems, await listSpool(home.settings.paths)]).toEqual([[], []]);
});
