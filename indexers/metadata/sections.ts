import type { Passage } from "../../notes/passages.js";

/**
 * A run of a note's passages, and the unit that full text ranks. Most notes are one section; a long one is several,
 * so that no query ever loads a whole book.
 */
export interface Section {
  id: number;
  passages: Passage[];
}

export const PASSAGES_PER_SECTION = 32;
const SECTIONS_PER_NOTE = 2 ** 20;

/** The section that holds a note's nth passage. */
export function sectionId(note: number, position = 0): number {
  return note * SECTIONS_PER_NOTE + Math.floor(position / PASSAGES_PER_SECTION);
}

export function noteOfSection(id: number): number {
  return Math.floor(id / SECTIONS_PER_NOTE);
}

/** The place in its note of a section's first passage. */
export function positionOfSection(id: number): number {
  return (id % SECTIONS_PER_NOTE) * PASSAGES_PER_SECTION;
}

/** The first and last id that a note's sections can have. */
export function sectionRange(note: number): [number, number] {
  return [sectionId(note), sectionId(note + 1) - 1];
}
