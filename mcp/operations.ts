import { narrowed } from "../access/caller.js";
import { nameProject, receiveDigest } from "../memory/digests.js";
import { feedback } from "../memory/feedback.js";
import { forget, revive } from "../memory/forget.js";
import { scopeInput } from "../memory/inputs.js";
import { list } from "../memory/listing.js";
import { log } from "../memory/log/log.js";
import { getMemory, listMemories } from "../memory/memories.js";
import { moment } from "../memory/moments/moment.js";
import { recalled } from "../memory/moments/recalled.js";
import { defineOperation, type Operation } from "../memory/operation.js";
import { findProject } from "../memory/projects/find.js";
import { mergeProjects, projects, renameProject } from "../memory/projects/projects.js";
import { getNote } from "../memory/reading.js";
import { reload } from "../memory/reload.js";
import { remember, rememberMany } from "../memory/remember.js";
import { context, recall, search } from "../memory/search.js";
import { status } from "../memory/status.js";
import { update } from "../memory/update.js";
import { VIEWS } from "../memory/views.js";
import { DECLARED } from "../workflows/operations.js";

// As a query server's tool it has fixed arguments. In the API it takes a scope, like every other read.
const get = defineOperation({
  ...getNote,
  input: getNote.input.extend(scopeInput.shape),
  run: (session, input) => getNote.run(narrowed(session, input), input),
});

/** Every operation of the API, by the name that it has on each surface. */
export const OPERATIONS = {
  remember,
  rememberMany,
  recall,
  context,
  moment,
  recalled,
  feedback,
  forget,
  revive,
  update,
  getMemory,
  listMemories,
  search,
  get,
  list,
  status,
  reload,
  receiveDigest,
  nameProject,
  findProject,
  projects,
  renameProject,
  mergeProjects,
  log,
  ...VIEWS,
  ...DECLARED,
} satisfies Record<string, Operation>;

export type Operations = typeof OPERATIONS;
