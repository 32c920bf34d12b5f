import type { Tier } from "../../notes/collections.js";
import type { Day } from "../../notes/dates.js";
import type { NoteFacts } from "../../notes/note.js";
import type { Passage } from "../../notes/passages.js";
import { type Facet, facet } from "../filter.js";
import type { Standing } from "./standing.js";

/** What is known of a note from its file alone. */
export interface FileRecord extends NoteFacts {
  path: string;
  /** `collection/path`, in the first collection that holds it; `files` has one for each. */
  file: string;
  files: string[];
  /** Its identity: its `id`, else `file`. */
  key: string;
  /** Set when it lies in one of Stillroom's own folders. `tier` is the stated one, else this. */
  folderTier?: Tier;
  sha: string;
  /** Changes whenever the indexed text does. */
  edition: string;
  /** Equal for hard links to one file. */
  inode: string;
  bodySize: number;
  passageCount: number;
  modifiedAt: string;
  indexedAt: string;
  /** When it leaves recall. Outside Stillroom's folders a bare day does not count: it may be a passport's expiry. */
  leavesAt?: string;
  /** When it was created, else last saved. */
  day: Day;
  time: string;
}

/** A note as the metadata index knows it: everything but its text. */
export interface NoteRecord extends FileRecord {
  /** Its number in this epoch of the index. Not an identity: a rebuild may change it. */
  row: number;
  standing: Standing;
  /** The row of the note that supersedes it, and the day from which it does. */
  supersededBy?: number;
  retired?: Day;
}

export interface Reading {
  record: FileRecord;
  passages: Passage[];
  facets: Facet[];
}

/** A note that states no category is listed under this one. Only a stated category makes a note expire. */
export const DEFAULT_CATEGORY = "transient-finding";

/** The note's `metadata` has this value, of this type, under this key. */
export function metadataFacet(key: string, value: string | number | boolean): Facet {
  return facet("metadata", JSON.stringify([key, value]));
}
