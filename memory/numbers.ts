import { visibleTo } from "../access/caller.js";
import { conditionOf, type Filter } from "../indexers/filter.js";
import { keysOfRows } from "../indexers/metadata/queries.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { sha256 } from "../notes/text.js";
import type { Session } from "./operation.js";

const HEX_DIGITS = 12;
const REMEMBERED = /^m-([0-9a-f]{12})$/;
/** Below this a number spells out a remembered memory's id. From it on, it holds a hash of any other identity. */
const HASHED = 16 ** HEX_DIGITS;

/** An identity as an integer, for clients that need one. It is safe in JavaScript, and no rebuild changes it. */
export function numberFor(identity: string): number {
  const spelt = REMEMBERED.exec(identity)?.[1];
  return spelt ? Number.parseInt(spelt, 16) : HASHED + Number.parseInt(sha256(identity).slice(0, HEX_DIGITS), 16);
}

/** The notes that have these numbers, among those that the caller may see. */
export function notesNumbered(
  { indexes: { metadata }, caller }: Session,
  numbers: readonly number[],
  among: Filter = {},
): NoteRecord[] {
  const visible = visibleTo(caller, among);
  const wanted = new Set(numbers);
  const keys = [...wanted].flatMap((one) => (one < HASHED ? `m-${one.toString(16).padStart(HEX_DIGITS, "0")}` : []));
  if (keys.length < wanted.size) {
    // A hash cannot be read backwards, so each identity in sight is tried.
    const inSight = keysOfRows(metadata, metadata.rows(conditionOf(visible)));
    keys.push(...inSight.filter((key) => !REMEMBERED.test(key) && wanted.has(numberFor(key))));
  }
  return keys.flatMap((key) => metadata.byKey(key) ?? []).filter(({ row }) => metadata.passes(row, visible));
}
