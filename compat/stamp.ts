import { type Filter, type Memory, type NoteRecord, notesIn, type Session, sha256 } from "../memory/public.js";

/** Names any note in digits alone, with no table to keep: the time finds it in the index, and the hash tells it apart. */
export interface Stamp {
  createdMs: number;
  /** The start of the SHA-256 of its identity. */
  hash: string;
}

export function stampOf({ id, createdAt }: Pick<Memory, "id" | "createdAt">, hashChars: number): Stamp {
  return { createdMs: Date.parse(createdAt), hash: sha256(id).slice(0, hashChars) };
}

/** The note with this stamp, among those that the caller may see. */
export function noteStamped(session: Session, { createdMs, hash }: Stamp, among: Filter = {}): NoteRecord | undefined {
  const time = new Date(createdMs).toISOString();
  const sameTime = notesIn(session, { ...among, where: { field: "time", from: time, to: time } });
  return sameTime.find(({ key }) => sha256(key).startsWith(hash));
}
