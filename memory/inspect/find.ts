import { mayRead, seesAll, visibleTo } from "../../access/caller.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { chooseTarget } from "../../indexers/metadata/references.js";
import { StillroomError } from "../../notes/errors.js";
import { withDeparted } from "../archive/departed.js";
import { findDeparted } from "../archive/locate.js";
import { EVERY_NOTE } from "../memory.js";
import type { Session } from "../operation.js";

/** A note that the caller may see: a live one, forgotten or not, else one that expired or was deleted. */
export async function liveOrDeparted(session: Session, reference: string): Promise<FileRecord> {
  const { indexes, caller } = session;
  const found =
    indexes.metadata.resolve(reference, visibleTo(caller, EVERY_NOTE)) ?? (await departed(session, reference));
  if (found) return found;
  throw new StillroomError("not_found", "There is no such note, here or in the archive.", { field: "id" });
}

async function departed({ indexes, caller }: Session, reference: string): Promise<FileRecord | undefined> {
  if (seesAll(caller)) return findDeparted(indexes, reference);
  const notes = await withDeparted(indexes.settings, (index) => index.all());
  const own = notes.filter(({ scope }) => mayRead(caller, scope));
  return chooseTarget(reference, [...new Map(own.map((note) => [note.path, note])).values()]);
}
