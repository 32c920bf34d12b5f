import { DECLARED } from "./declared/operations.js";
import { nameProject, receiveDigest } from "./digests.js";
import { feedback } from "./feedback.js";
import { forget, revive } from "./forget.js";
import { listNotes } from "./listing.js";
import { getMemory, listMemories } from "./memories.js";
import type { Operation } from "./operation.js";
import { getNote } from "./reading.js";
import { reload } from "./reload.js";
import { remember, rememberMany } from "./remember.js";
import { context, recall, search } from "./search.js";
import { status } from "./status.js";
import { update } from "./update.js";
import { VIEWS } from "./views.js";

/** Every operation of the API, by the name that it has on each surface. */
export const OPERATIONS = {
  remember,
  rememberMany,
  recall,
  context,
  feedback,
  forget,
  revive,
  update,
  getMemory,
  listMemories,
  search,
  get: getNote,
  list: listNotes,
  status,
  reload,
  receiveDigest,
  nameProject,
  ...VIEWS,
  ...DECLARED,
} satisfies Record<string, Operation>;

export type Operations = typeof OPERATIONS;
