import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../../notes/errors.js";
import type { Paths } from "../../notes/paths.js";
import type { Remote } from "../../notes/remote.js";
import { writeDurably } from "../../notes/write.js";

// What a machine keeps when its memory is on a server. Hooks read it, so this module loads little.

export const outboxOf = (paths: Paths): string => join(paths.state, "outbox");

/** The files of the digests that wait for the server: one for each session. */
export async function queuedDigests(paths: Paths): Promise<string[]> {
  const names = (await unlessMissing(readdir(outboxOf(paths)))) ?? [];
  return names.filter((name) => name.endsWith(".json")).map((name) => join(outboxOf(paths), name));
}

const namesPath = (paths: Paths): string => join(paths.state, "server-projects.json");

/** It can be learned again, so a file that cannot be read says nothing. */
function readNames(paths: Paths): Promise<Record<string, string>> {
  return readFile(namesPath(paths), "utf8")
    .then(JSON.parse)
    .catch(() => ({}));
}

/** What the server filed this project's digests under. It holds when the repository gains or changes its remote. */
export async function nameOnServer(paths: Paths, { url }: Remote, project: string): Promise<string | undefined> {
  return (await readNames(paths))[`${url} ${project}`];
}

export async function learnName(paths: Paths, { url }: Remote, project: string, name: string): Promise<void> {
  await writeDurably(namesPath(paths), JSON.stringify({ ...(await readNames(paths)), [`${url} ${project}`]: name }));
}
