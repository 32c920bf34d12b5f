import type { NoteRecord } from "../metadata/record.js";
import type { Selection } from "../metadata/selection.js";

export interface Cosines {
  passages: number[];
  whole: number;
}

/** Where vectors are searched: in this process's memory, or on a cluster. */
export interface VectorEngine {
  /**
   * The ids of the selected sections that have a passage nearest the query, nearest first. An engine that cannot
   * search them all says why in `degraded`.
   */
  nearest(query: Int8Array, selection: Selection, limit: number, degraded: Set<string>): number[] | Promise<number[]>;
  /**
   * The cosines of a query with some of a note's passages, and with their mean direction.
   * Undefined if those passages have no current vectors.
   */
  cosines(query: Int8Array, note: NoteRecord, position: number, count: number): Cosines | undefined;
}
