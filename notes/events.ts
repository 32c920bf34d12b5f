import type { Scope } from "./scope.js";

/** A file's SHA-256. Null stands for no file. */
type Version = string | null;

/** Every event of the journal, with its own keys. docs/formats.md says what each means. None holds a note's text. */
export type JournalEvent =
  | { event: "write"; file: string; before: Version; after: Version; reason?: string }
  | { event: "back-off"; file: string; before: Version; reason?: string }
  | { event: "remember"; request: string }
  | { event: "update" }
  | { event: "retier" }
  | { event: "amend" }
  | { event: "consolidate"; moved: number }
  | { event: "rename"; from: string }
  | { event: "feedback"; value: "up" | "down" }
  | { event: "use" }
  | { event: "forget"; because?: string; along?: string[] }
  | { event: "mute"; lines: string[]; because?: string }
  | { event: "revive" }
  | {
      event: "tidy";
      outcome: "suggested" | "applied" | "reverted";
      worth?: number;
      finding?: string;
      reason?: string;
      into?: string;
      joins?: boolean;
      undone?: string;
    }
  | { event: "outdate"; by: string; conflict: string }
  | { event: "settle"; conflict?: string; keep?: "newer" | "older" | "both" }
  | { event: "promote"; version?: number; score: number; reasons: string[]; sessions: string[]; lines: string[] }
  | { event: "strengthen"; sessions: string[]; lines: string[] }
  | { event: "read"; writer?: string; through?: number; ended?: string; tokens: number; costUsd?: number }
  | { event: "reject" }
  | { event: "judge"; lasts?: boolean; same?: string }
  | { event: "reflect"; level?: number; trigger?: string }
  | { event: "undo"; undone: string; job: string; file?: string; conflict?: string }
  | { event: "bring-back" }
  | { event: "purge"; file?: string }
  | { event: "purge-start"; files: string[]; versions?: { file: string; sha: string }[] }
  | { event: "purge-end" };

export type EventName = JournalEvent["event"];

/** An event, and what it concerns. */
export type Happening = JournalEvent & {
  /** The note's identity: its `id`, else `collection/path`. */
  note?: string;
  scope?: Scope;
  /** The job run that it was part of. */
  run?: string;
  /** Default: when it is journalled. */
  time?: string;
};

/** `actor` is a job's name, a token's, or `owner`. */
export type NewEntry = Happening & { actor: string; id?: string };

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** Lets a reader destructure any event's key before narrowing: it is undefined on the events that lack it. */
type WithAbsentKeys<One> = One extends unknown
  ? One & { [Key in Exclude<KeysOf<JournalEvent>, keyof One>]?: undefined }
  : never;

/** An entry as it is read back. */
export type JournalEntry<Name extends EventName = EventName> = WithAbsentKeys<
  Extract<NewEntry, { event: Name }> & { id: string; time: string }
>;
