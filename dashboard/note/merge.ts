import { diffArrays } from "diff";

/** What became of a text's lines: those that were dropped, and what was put in before each, by line number. */
interface Edits {
  dropped: Set<number>;
  added: Map<number, string[]>;
}

/** `base` with the edits of both. Where both rewrote a line, both wordings are kept, theirs first. */
export function merge(base: string, theirs: string, mine: string): string {
  const lines = base.split("\n");
  const [their, my] = [editsOf(lines, theirs), editsOf(lines, mine)];
  const addedAt = (place: number): string[] => {
    const [first = [], second = []] = [their.added.get(place), my.added.get(place)];
    return first.join("\n") === second.join("\n") && first.length === second.length ? first : [...first, ...second];
  };
  const isKept = (place: number): boolean => !their.dropped.has(place) && !my.dropped.has(place);
  const merged = lines.flatMap((line, place) => [...addedAt(place), ...(isKept(place) ? [line] : [])]);
  return [...merged, ...addedAt(lines.length)].join("\n");
}

function editsOf(lines: string[], text: string): Edits {
  const edits: Edits = { dropped: new Set(), added: new Map() };
  let place = 0;
  // A replacement counts as added where the lines that it replaces began.
  let start = 0;
  for (const { value, added, removed } of diffArrays(lines, text.split("\n"))) {
    if (added) edits.added.set(start, [...(edits.added.get(start) ?? []), ...value]);
    if (removed) for (const nth of value.keys()) edits.dropped.add(place + nth);
    if (!added) place += value.length;
    if (!added && !removed) start = place;
  }
  return edits;
}
