import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { verifyArchive } from "../../archive/verify.js";
import { type Indexes, withIndexes } from "../../indexers/indexes.js";
import { purge } from "../../memory/archive/purge.js";
import { findProblems } from "../../memory/health/problems.js";
import { EVERY_NOTE } from "../../memory/memory.js";
import { messageOf } from "../../notes/errors.js";
import type { Settings } from "../../notes/settings/load.js";
import { sha256 } from "../../notes/text.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import type { Ledger } from "./ledger.js";

interface File {
  path: string;
  text: string;
}

/** Runs the killed purges again and the jobs once more, undisturbed, and returns all that is wrong then. */
export async function check(settings: Settings, ledger: Ledger): Promise<string[]> {
  const { paths } = settings;
  // Before anything can tidy up: a purge that was acknowledged must have been complete.
  const faults = notPurged(filesBelow(paths.home), ledger, "acknowledged");
  const indexed = await withIndexes(settings, async (indexes) => {
    faults.push(...(await settle(indexes, ledger)));
    return indexes.metadata.list(EVERY_NOTE).map(({ path, sha }) => `${path} ${sha}`);
  });
  const { damage, unlisted } = await verifyArchive(settings);
  faults.push(...damage.map(({ path, fault }) => `${fault}: ${path}`), ...unlisted.map((at) => `unlisted: ${at}`));

  const files = filesBelow(paths.home);
  const below = (...folders: string[]): File[] =>
    files.filter(({ path }) => folders.some((folder) => path.startsWith(`${folder}/`)));
  const notes = below(paths.notes, paths.digests).filter(({ path }) => path.endsWith(".md"));
  const onDisk = notes
    .filter(({ path }) => !path.includes("/.expired/"))
    .map(({ path }) => `${path} ${sha256(readFileSync(path))}`);
  if (indexed.sort().join() !== onDisk.sort().join()) faults.push("the index and the notes differ");
  faults.push(...notPurged(files, ledger, "begun"), ...below(paths.spool).map(({ path }) => `not drained: ${path}`));

  const [archived, journal] = [
    below(paths.archive),
    below(paths.journal)
      .map(({ text }) => text)
      .join(),
  ];
  for (const [id, { purge, mayHold, acknowledged }] of ledger.memories) {
    if (purge) continue;
    const isOwn = ({ text }: File): boolean => text.includes(`\nid: ${id}\n`);
    const [note, ...others] = notes.filter(isOwn);
    if (![...mayHold].some((text) => note?.text.includes(text))) faults.push(`lost: ${id}`);
    if (others.length > 0) faults.push(`doubled: ${id}`);
    for (const text of acknowledged) {
      const copies = archived.filter((file) => isOwn(file) && file.text.includes(text));
      if (copies.length === 0) faults.push(`not archived: ${id}, ${text}`);
      else if (!copies.some((copy) => journal.includes(`"after":"${sha256(copy.text)}"`)))
        faults.push(`not journalled: ${id}, ${text}`);
    }
  }
  const undigested = ledger.sessions.filter(
    (session) => !below(paths.digests).some(({ path }) => path.includes(session)),
  );
  return [...faults, ...undigested.map((session) => `no digest: ${session}`)];
}

async function settle(indexes: Indexes, ledger: Ledger): Promise<string[]> {
  const faults = indexes.setAsideCorrupt().map((path) => `corrupt index: ${path}`);
  await indexes.refresh();
  for (const [note] of [...ledger.memories].filter(([, memory]) => memory.purge === "begun")) {
    await purge(indexes, { note, confirmed: true }, { actor: "soak" }).catch((error) =>
      faults.push(`purge: ${messageOf(error)}`),
    );
  }
  await runJobs(indexes, JOB_NAMES);
  const problems = (await findProblems(indexes)).filter(({ severity }) => severity === "fault");
  return [...faults, ...problems.map(({ message, details = [] }) => [message, ...details].join(" "))];
}

function notPurged(files: readonly File[], ledger: Ledger, state: "begun" | "acknowledged"): string[] {
  const purged = [...ledger.memories].filter(([, { purge }]) => purge === state || purge === "acknowledged");
  return purged.flatMap(([id, { mark }]) =>
    files.filter(({ text }) => text.includes(mark)).map(({ path }) => `not purged: ${id} is in ${path}`),
  );
}

function filesBelow(folder: string): File[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => ({ path, text: readFileSync(path, "latin1") }));
}
