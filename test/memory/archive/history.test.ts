import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OWNER } from "../../../access/caller.js";
import { applyChanges } from "../../../archive/editor.js";
import { putBack } from "../../../memory/archive/bring-back.js";
import { searchArchived } from "../../../memory/archive/search.js";
import { liveOrDeparted } from "../../../memory/inspect/find.js";
import { sha256 } from "../../../notes/text.js";
import { expire } from "../../../promoters/expire.js";
import { transact } from "../../../store/transaction.js";
import { makeArchivedHome, makeShare, noon } from "../../archive/support.js";
import { makeRun, snapshot } from "../../support/home.js";
import { indexesOf } from "../../support/indexes.js";
import { asOwner } from "../../support/pipeline.js";

test("history has the archived, spooled and live versions with their differences, across a rename", async () => {
  const home = makeArchivedHome();
  const first = home.note("a.md", "Port 1\n");
  await home.run(1);
  const indexes = await indexesOf(home);
  const path = join(home.settings.paths.notes, "b.md");
  renameSync(first, path);
  await indexes.refresh();
  await applyChanges(home.settings, [{ path, before: sha256("Port 1\n"), content: "Port 2\n" }], { actor: "api" });
  home.note("b.md", "Port 3\n");
  await indexes.refresh();

  const { versions, degraded } = await asOwner(indexes, "versions", { id: "b", diffs: true });
  expect(degraded).toEqual([]);
  expect(versions).toMatchObject([
    { sha: sha256("Port 1\n") },
    { actor: "api", diff: expect.stringContaining("-Port 1\n+Port 2") },
    { diff: expect.stringContaining("-Port 2\n+Port 3") },
  ]);
  expect((await searchArchived(home.settings, "port")).hits).toEqual([]);

  await asOwner(indexes, "bringBack", { id: "b.md", version: versions[0].sha.slice(0, 8) });
  expect(readFileSync(path, "utf8")).toBe("Port 1\n");
  expect((await asOwner(indexes, "versions", { id: "b" })).versions).toHaveLength(4);
});

test("archived search finds what expired or was deleted, and each can be brought back for good", async () => {
  const home = makeArchivedHome(makeShare());
  const { settings } = home;
  home.note("live.md", "The kiln is in use.");
  home.note("dated.md", "---\nexpires: 2029-01-01\ntags: [ops]\n---\nThe kiln cools overnight.\n");
  home.note(
    "finding.md",
    "---\nid: f1\ncategory: transient-finding\ncreated: 2029-01-01\n---\nA kiln shelf cracked.\n",
  );
  const deleted = home.note("x/deleted.md", "# Glazes\n\nFire the kiln to cone six.");
  await home.run(1);
  rmSync(deleted);
  const indexes = await indexesOf(home);
  await expire(indexes, makeRun({ now: noon(2) }));
  await indexes.refresh();

  const { hits } = await searchArchived(settings, "firing kilns");
  expect(hits[0]).toMatchObject({ path: deleted, state: "deleted", line: 3, text: "Fire the kiln to cone six." });
  expect(hits.map(({ state }) => state)).toEqual(["deleted", "expired", "expired"]);

  for (const id of [deleted, "memory/dated.md", "f1"]) {
    const note = await liveOrDeparted({ indexes, caller: OWNER }, id);
    await transact(indexes, { actor: "owner", now: noon(3) }, (tx) => putBack(tx, note));
  }
  expect((await expire(indexes, makeRun({ now: noon(4) }))).counts.expired).toBe(0);
  expect(indexes.metadata.count()).toBe(4);
  expect(snapshot(settings.paths.notes)["dated.md"]).toBe("---\ntags: [ops]\n---\nThe kiln cools overnight.\n");
  expect((await searchArchived(settings, "kiln")).hits).toEqual([]);
  expect(await asOwner(indexes, "bringBack", { id: "f1" })).toMatchObject({ changed: false });
});

test("with the archive away, search and history say what they could not read", async () => {
  const home = makeArchivedHome(makeShare());
  const gone = home.note("gone.md", "walrus");
  home.note("a.md", "one");
  await home.run(1);
  rmSync(gone);
  home.note("a.md", "two");
  renameSync(home.root, `${home.root}-away`);
  const indexes = await indexesOf(home);
  expect(await searchArchived(home.settings, "walrus")).toEqual({ hits: [], degraded: [expect.any(String)] });
  const { versions, degraded } = await asOwner(indexes, "versions", { id: "a.md", diffs: true });
  expect([versions.length, degraded.length]).toEqual([2, 1]);
});
