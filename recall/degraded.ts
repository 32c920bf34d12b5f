import type { Indexes } from "../indexers/indexes.js";
import type { Mode } from "./rank.js";

/** What a search in this mode cannot see just now, each with its fix. "No results" then means that nothing matched. */
export function shortfalls({ metadata, fulltext, semantic, isCurrent }: Indexes, mode: Mode): string[] {
  const found: string[] = [];
  if (!metadata.db.state("scanned"))
    found.push("The first scan of the notes has not finished, so some are not found yet.");
  if (!isCurrent)
    found.push("Nothing is watching the notes, so recent edits may be missing. Start the metadata service.");
  const unreadable = metadata.db.column<string>("SELECT path FROM problems WHERE kind = 'unreadable' LIMIT 1");
  if (unreadable.length > 0)
    found.push("Some notes could not be read, and may be missing or stale. `stillroom status` names them.");
  if (fulltext.lag() > 0) found.push("The full-text index is catching up with the latest changes.");
  if (mode !== "keyword" && semantic.store.isBehind) {
    const cause = semantic.problem ?? "`stillroom serve` or `stillroom index` embeds them.";
    found.push(`Some notes are not embedded yet, and are found by keyword only. ${cause}`);
  }
  return found;
}
