import type { EventName, JournalEntry } from "../../notes/events.js";

/** What the journal says about a note. */
export interface Standing {
  up: number;
  down: number;
  uses: number;
  /** The last use or upward feedback. */
  lastUsed?: string;
  forgotten: boolean;
  /** Fingerprints of lines that have left recall. */
  muted: string[];
  /** The identity of a newer note that seems to replace this one. */
  outdatedBy?: string;
  /** The SHA-256 of the version that the expire job last moved away, and of one whose expiry was then undone. */
  expired?: string;
  putBack?: string;
}

export const NO_STANDING: Readonly<Standing> = { up: 0, down: 0, uses: 0, forgotten: false, muted: [] };

/** Events that change what is indexed of a note whose file is the same. */
export const REREAD_EVENTS: readonly EventName[] = ["forget", "revive", "mute", "rename", "undo"];

/** The standing after an event, or undefined if the event has no bearing on it. */
export function standingAfter(standing: Standing, entry: JournalEntry): Standing | undefined {
  switch (entry.event) {
    case "feedback":
      if (entry.value === "down") return { ...standing, down: standing.down + 1 };
      return entry.value === "up" ? { ...standing, up: standing.up + 1, lastUsed: entry.time } : undefined;
    case "use":
      return { ...standing, uses: standing.uses + 1, lastUsed: entry.time };
    case "forget":
      return { ...standing, forgotten: true };
    case "revive":
      return { ...standing, forgotten: false, muted: [] };
    case "mute":
      return { ...standing, muted: [...new Set([...standing.muted, ...linesOf(entry)])] };
    case "outdate":
      return { ...standing, outdatedBy: String(entry.by) };
    case "settle":
      return { ...standing, outdatedBy: undefined };
    case "write":
      return entry.actor === "expire" && entry.before ? { ...standing, expired: entry.before } : undefined;
    case "undo":
      return entry.job === "expire" ? { ...standing, putBack: standing.expired } : undefined;
    default:
      return undefined;
  }
}

function linesOf(entry: JournalEntry): string[] {
  return Array.isArray(entry.lines) ? entry.lines.map(String) : [];
}
