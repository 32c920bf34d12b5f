import type { Happening } from "./events.js";

/** Bounds memory. A rewind or a repeat reaches back by far fewer records. */
const MAX_REMEMBERED = 100_000;

export type Brancher = (record: { id: string; parent: string; turn: number }, happened: Happening[]) => Happening[];

/**
 * For records that name their parent. Drops a record that was seen before, and reports a rewind where a second prompt
 * follows the same record as an earlier one. Parallel tool calls fork too, which is why only prompts count.
 */
export function followBranches(): Brancher {
  /** A record in which nothing happened stands for its parent. */
  const anchors = new Map<string, string>();
  const promptAfter = new Map<string, number>();
  return ({ id, parent, turn }, happened) => {
    if (!id) return happened;
    if (anchors.has(id)) return [];
    if (anchors.size >= MAX_REMEMBERED)
      for (const old of [...anchors.keys()].slice(0, MAX_REMEMBERED / 2)) anchors.delete(old);
    const anchor = anchors.get(parent) ?? parent;
    anchors.set(id, happened.some(({ kind }) => kind !== "session") ? id : anchor || id);
    if (!anchor || !happened.some(({ kind }) => kind === "prompt")) return happened;
    const toTurn = promptAfter.get(anchor);
    if (toTurn !== undefined) return [{ kind: "rewind", toTurn }, ...happened];
    promptAfter.set(anchor, turn);
    return happened;
  };
}
