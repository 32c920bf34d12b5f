import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../notes/text.js";
import { concurrently } from "./concurrently.js";
import type { Live } from "./live.js";
import type { Additions, Copy, Version } from "./manifest.js";
import { isJournal, nameOfPlace } from "./names.js";
import { listShelves } from "./share.js";

/** Lists the files of an archive that has no manifests, such as Forge's, where they lie. It changes none of them. */
export async function planAdoption(root: string, live: Live, now: Date): Promise<Additions> {
  const shelved = (await listShelves(root)).filter(nameOfPlace);
  const adopted = await concurrently(shelved, (at) => adopt(root, at, now));
  const stored = adopted.map(({ copy }) => copy);
  // On a machine with no notes yet, a note's absence says nothing.
  const hasNotes = [...live.files.keys()].some((file) => file.startsWith("memory/"));
  const gone = new Set(stored.map(({ file }) => file).filter((file) => !isJournal(file) && !live.files.has(file)));
  const removals = hasNotes ? [...gone].map((file) => ({ file, time: now.toISOString(), sha: null })) : [];
  return { stored, versions: [...adopted.map(({ version }) => version), ...removals] };
}

/** rsync keeps a file's time, so that dates the version. It is no later than the day on which it was replaced. */
export async function adopt(root: string, at: string, now: Date): Promise<{ copy: Copy; version: Version }> {
  const day = /^changes\/([^/]+)/.exec(at)?.[1];
  const [bytes, { mtimeMs }] = await Promise.all([readFile(join(root, at)), stat(join(root, at))]);
  const time = new Date(Math.min(mtimeMs, now.getTime(), (day && Date.parse(`${day}T00:00`)) || mtimeMs));
  const [file, sha] = [nameOfPlace(at) ?? at, sha256(bytes)];
  return { copy: { file, at, sha, size: bytes.length }, version: { file, time: time.toISOString(), sha } };
}
