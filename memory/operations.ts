import { listNotes } from "./listing.js";
import type { Operation } from "./operation.js";
import { getNote } from "./reading.js";
import { context, search } from "./search.js";
import { status } from "./status.js";
import { VIEWS } from "./views.js";

/** Every operation of the API, by the name that it has on each surface. */
export const OPERATIONS = { search, context, get: getNote, list: listNotes, status, ...VIEWS } satisfies Record<
  string,
  Operation
>;

export type Operations = typeof OPERATIONS;
