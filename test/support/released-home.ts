import { createHash } from "node:crypto";
import { chmodSync, cpSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import Database from "better-sqlite3";
import { makeHome, ROOT, snapshot } from "./home.js";

export const FORMAT_1 = join(ROOT, "test/release/format-1");

const made = JSON.parse(readFileSync(join(FORMAT_1, "made.json"), "utf8"));
const STATE = ".local/share/stillroom";
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/**
 * A fresh copy of the HOME that commit 2b8188a wrote. `ids` and `files` (below HOME) name its notable notes, `token`
 * is its token, and `now` is the day after its last run. test/release/make-home.ts shows how each came about.
 */
export function releasedHome() {
  const home = makeHome();
  cpSync(join(FORMAT_1, "home"), home.path, { recursive: true });
  const moved = (text: string) => text.replaceAll(`${made.base}/home`, home.path);
  const files = Object.keys(snapshot(home.path));
  for (const file of files) {
    const path = join(home.path, file);
    // The archive and the spool are checked against their hashes, so they keep the old path.
    const isHashed = /\/(?:archive|spool)\//.test(file);
    const text = readFileSync(path, "utf8");
    if (!isHashed && !file.endsWith(".sqlite") && text.includes(made.base)) {
      writeFileSync(path, sealed(text) === text ? sealed(moved(text)) : moved(text));
    }
    chmodSync(path, 0o600);
    utimesSync(path, new Date(made.modified), new Date(made.modified));
  }
  restamp(home.path, files);
  return Object.assign(home, {
    ids: made.ids as Record<string, string>,
    files: made.files as Record<string, string>,
    token: made.token as string,
    now: new Date(made.now),
  });
}

/** The release's checksum of a digest. One that was edited by hand fails it, and must still fail after the move. */
function sealed(text: string) {
  const line = /^checksum: .*\n/m;
  return text.replace(line, `checksum: sha256-${sha256(text.replace(line, "")).slice(0, 12)}\n`);
}

/** The ledger knows a transcript by a hash that takes in its path. With the new hashes, all count as already read. */
function restamp(home: string, files: string[]) {
  const ledger = new Database(join(home, STATE, "digest.sqlite"));
  const update = ledger.prepare("UPDATE ledger SET value = ? WHERE shelf = 'stamp' AND key LIKE ?");
  for (const file of files.filter((one) => /^\.(?:claude|codex)\/.*\.jsonl$/.test(one))) {
    const path = join(home, file);
    const { size, mtimeMs } = statSync(path);
    const stamp = sha256(`${made.digestRecipe} ${path} ${size}:${mtimeMs}`).slice(0, 20);
    update.run(JSON.stringify(stamp), `% ${basename(file, ".jsonl").slice(-36)}`);
  }
  ledger.close();
}
