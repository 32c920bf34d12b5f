import type { Indexes } from "../indexers/indexes.js";
import { scanState } from "../indexers/metadata/queries.js";
import { describeFullDisk, isDiskFull } from "../notes/disk.js";
import type { Mode } from "./query.js";

/** What a search in this mode cannot see just now, each with its fix. "No results" then means that nothing matched. */
export function shortfalls({ settings, metadata, fulltext, semantic, isCurrent }: Indexes, mode: Mode): string[] {
  const found: string[] = [];
  if (!scanState(metadata).hasFinishedOnce)
    found.push("The first scan of the notes has not finished, so some are not found yet.");
  if (!isCurrent)
    found.push("Nothing is watching the notes, so recent edits may be missing. Start the metadata service.");
  if (metadata.hasProblem("unreadable"))
    found.push("Some notes could not be read, and may be missing or stale. `stillroom status` names them.");
  if (metadata.hasProblem("damaged"))
    found.push("The journal is damaged, so something forgotten may be back. `stillroom index` mends it.");
  if (isDiskFull(settings.paths.index)) found.push(describeFullDisk(settings.paths.index));
  if (fulltext.lag() > 0) found.push("The full-text index is catching up with the latest changes.");
  if (mode !== "keyword" && semantic.store.isBehind) {
    const cause = semantic.problem ?? "`stillroom serve` or `stillroom index` embeds them.";
    found.push(`Some notes are not embedded yet, and are found by keyword only. ${cause}`);
  }
  return found;
}
