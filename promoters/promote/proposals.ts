import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Indexes } from "../../indexers/indexes.js";
import { unlessMissing } from "../../notes/errors.js";
import { parseJson } from "../../notes/json.js";
import type { Paths } from "../../notes/paths.js";
import { fingerprint } from "../../notes/text.js";
import { removeDurably, writeDurably } from "../../notes/write.js";
import type { Draft } from "./note.js";

// What a model proposed was paid for, and cannot be worked out again from the notes. So it waits in a file of its own,
// and not in an index. A rejected one stays, so that its like is known when it comes in other words.

const folderOf = ({ state }: Paths): string => join(state, "review");
const pathOf = (paths: Paths, id: string): string => join(folderOf(paths), `${id}.json`);

export async function saveProposal(paths: Paths, draft: Draft): Promise<void> {
  await writeDurably(pathOf(paths, draft.id), JSON.stringify(draft));
}

export async function removeProposal(paths: Paths, id: string): Promise<void> {
  await unlessMissing(removeDurably(pathOf(paths, id)));
}

export async function readProposals(paths: Paths): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const name of (await unlessMissing(readdir(folderOf(paths)))) ?? []) {
    const json = name.endsWith(".json") && (await unlessMissing(readFile(join(folderOf(paths), name), "utf8")));
    const draft = json && (parseJson(json) as Draft | undefined);
    if (draft) drafts.push(draft);
  }
  return drafts;
}

/** Removes the proposals that quote a line which is no longer in any note, as after a purge. */
export async function dropOrphanedProposals({ metadata, settings }: Indexes): Promise<void> {
  const isThere = async ({ note, mark }: Draft["evidence"][number]): Promise<boolean> => {
    const path = metadata.byKey(note)?.path;
    const text = path && (await unlessMissing(readFile(path, "utf8")));
    return Boolean(text?.split("\n").some((line) => fingerprint(line) === mark));
  };
  for (const { id, evidence } of await readProposals(settings.paths)) {
    if ((await Promise.all(evidence.map(isThere))).includes(false)) await removeProposal(settings.paths, id);
  }
}
