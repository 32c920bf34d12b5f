import { archiveName, archiveNameOfFile, unexpiredName } from "../../archive/names.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { chooseTarget } from "../../indexers/metadata/references.js";
import { StillroomError } from "../../notes/errors.js";
import { type DepartedNote, withDeparted } from "./departed.js";

/** Also takes the path of a copy under `.expired/`. Of several that lay at one path, it is the last to leave. */
export async function findDeparted({ settings }: Indexes, reference: string): Promise<DepartedNote | undefined> {
  const { notes, degraded } = await withDeparted(settings, (index) => ({
    notes: index.all(),
    degraded: index.degraded,
  }));
  const inOrder = notes.sort((a, b) => (a.expiredPath ?? "~").localeCompare(b.expiredPath ?? "~", "en"));
  const byPath = new Map(inOrder.map((note) => [note.path, note]));
  const found =
    notes.find(({ expiredPath }) => expiredPath === reference) ?? chooseTarget(reference, [...byPath.values()]);
  if (!found && degraded.length > 0) throw new StillroomError("unavailable", degraded.join(" "));
  return found;
}

export function refuseUnknown(reference: string): never {
  const advice = "Give its id or its whole path; `stillroom search --archived` finds those that are gone.";
  throw new StillroomError("not_found", `"${reference}" names no note, or more than one. ${advice}`);
}

/** The names that the note has had in the archive, its present one last. */
export function namesOf({ settings, metadata }: Indexes, note: Pick<FileRecord, "key" | "path">): string[] {
  const files = metadata.events({ note: note.key }).flatMap(({ event, file, from }) => {
    const named = event === "rename" ? from : event === "write" ? file : undefined;
    return typeof named === "string" ? unexpiredName(archiveNameOfFile(settings, named)) : [];
  });
  const present = archiveName(settings, note.path);
  return [...new Set(files.filter((file) => file !== present)), present];
}
