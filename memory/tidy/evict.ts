import { definedParts } from "../../access/caller.js";
import { type Condition, facet } from "../../indexers/filter.js";
import type { Happening } from "../../notes/events.js";
import { forgetNotes } from "../forget.js";
import { changeableNotesIn, eachMemory } from "../lookup.js";
import type { Memory } from "../memory.js";
import type { Session } from "../operation.js";
import { transactAs } from "../writing.js";
import { worthOf } from "./worth.js";

export interface Thresholds {
  minWorth: number;
  /** Held only against an importance that the memory states. */
  minImportance: number;
}

const REMEMBERED: Condition = { all: [facet("folder", "working"), facet("field", "id")] };

/** A pinned memory always stays, and one that states an expiry is left to that. */
export function isEvictable(memory: Memory, { minWorth, minImportance }: Thresholds): boolean {
  if (memory.pinned || memory.expires !== undefined || memory.tier === "distilled") return false;
  return worthOf(memory) < minWorth || (memory.importance ?? minImportance) < minImportance;
}

/** Weighs the caller's working memories, and forgets those under a threshold. `untidy` or `revive` brings one back. */
export function evict(session: Session, thresholds: Thresholds): Promise<{ weighed: number; evicted: number }> {
  return transactAs(session, async (tx) => {
    const notes = changeableNotesIn(session, { where: REMEMBERED });
    const leaving = new Map<string, Memory>();
    for await (const memory of eachMemory(session, notes)) {
      if (isEvictable(memory, thresholds)) leaving.set(memory.id, memory);
    }
    await forgetNotes(
      tx,
      session,
      notes.filter(({ key }) => leaving.has(key)),
    );
    const entries = [...leaving.values()].map(
      (memory): Happening => ({
        event: "tidy",
        note: memory.id,
        scope: definedParts(memory),
        outcome: "applied",
        finding: "stale",
        worth: worthOf(memory),
        reason: "its worth or importance was under the threshold of a sleep",
      }),
    );
    await tx.record(entries);
    return { weighed: notes.length, evicted: leaving.size };
  });
}
