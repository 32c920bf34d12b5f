import { narrowed } from "../access/caller.js";
import { DECLARED } from "../workflows/operations.js";
import { nameProject, receiveDigest } from "./digests.js";
import { feedback } from "./feedback.js";
import { forget, revive } from "./forget.js";
import { scopeInput } from "./inputs.js";
import { list } from "./listing.js";
import { log } from "./log/log.js";
import { getMemory, listMemories } from "./memories.js";
import { moment } from "./moments/moment.js";
import { defineOperation, type Operation } from "./operation.js";
import { findProject } from "./projects/find.js";
import { mergeProjects, projects, renameProject } from "./projects/projects.js";
import { getNote } from "./reading.js";
import { reload } from "./reload.js";
import { remember, rememberMany } from "./remember.js";
import { context, recall, search } from "./search.js";
import { status } from "./status.js";
import { update } from "./update.js";
import { VIEWS } from "./views.js";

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
