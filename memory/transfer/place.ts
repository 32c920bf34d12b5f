import { join } from "node:path";
import { isHidden } from "../../notes/collections.js";
import { StillroomError } from "../../notes/errors.js";
import type { Fields } from "../../notes/frontmatter.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { type Note, parseNote } from "../../notes/note.js";
import { type Scope, scopeFields } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import { shelfOf } from "../../promoters/catalog/shelf.js";
import { mayRead, seesAll } from "../caller.js";
import { isVisible } from "../memory.js";
import type { Session } from "../operation.js";
import { folderPath, type NoteLine } from "./line.js";

/** Where an imported note goes, and what it then says. */
export interface Placed {
  path: string;
  text: string;
  id?: string;
  scope: Scope;
}

const MAX_NAME_BYTES = 255;

/**
 * The owner's notes go back where they were, as they were. Anyone else's are put in the caller's scope, in a folder and
 * under ids that follow from that scope, so that no import can touch, or find out about, a note of another.
 */
export function place(session: Session, line: NoteLine): Placed {
  const { caller, indexes } = session;
  const folder = folderPath(indexes.settings.paths, line.folder);
  const steps = stepsOf(line.path);
  const path = join(folder, ...steps);
  const note = parseNote(line.text, path);
  const known = note.id === undefined ? indexes.metadata.byPath(path) : indexes.metadata.byKey(note.id);
  if (seesAll(caller)) return { path: known?.path ?? path, text: line.text, id: note.id, scope: note.scope };

  const isOwn = known && isVisible(session, known) && shelfOf(known.scope) === shelfOf(note.scope);
  if (isOwn) return { path: known.path, text: line.text, id: note.id, scope: note.scope };
  const scope = { ...note.scope, ...caller.scope };
  if (!mayRead(caller, scope)) throw new StillroomError("forbidden", "it has no scope, and this token must name one");
  const home = fingerprint(shelfOf(caller.scope) + (Object.keys(caller.scope).length > 0 ? "" : caller.name));
  const text = editFrontmatter(line.text, { ...renamed(note, home), ...scopeFields(scope) });
  const moved = join(folder, "imported", home, ...steps);
  const edited = parseNote(text, moved);
  if (shelfOf(edited.scope) !== shelfOf(scope) || edited.id !== renamed(note, home).id)
    throw new StillroomError("invalid_input", "its frontmatter gives its scope or id in more than one way");
  return { path: moved, text, id: edited.id, scope };
}

function renamed({ id, supersedes, promotedFrom }: Note, home: string): Fields {
  const idFor = (former: string): string => `i-${fingerprint(`${home} ${former}`)}`;
  // Paths and links are resolved by their last part, and so still hold.
  const followed = (references: string[]): string[] =>
    references.map((one) => (/\/|\[\[|\.md$/i.test(one) ? one : idFor(one)));
  return {
    ...(id !== undefined && { id: idFor(id) }),
    ...(supersedes.length > 0 && { supersedes: followed(supersedes) }),
    ...(promotedFrom.length > 0 && { promoted_from: followed(promotedFrom) }),
  };
}

function stepsOf(path: string): string[] {
  const steps = path.split("/");
  const isSound = (step: string): boolean =>
    /^[^\p{Cc}\p{Cs}\\]+$/u.test(step) && !isHidden(step) && Buffer.byteLength(step) <= MAX_NAME_BYTES;
  const isNote = (step: string): boolean => /\.md$/i.test(step);
  if (steps.every(isSound) && steps.findIndex(isNote) === steps.length - 1) return steps;
  throw new StillroomError("invalid_input", "path: give a relative path that ends in .md, with no hidden folder in it");
}
