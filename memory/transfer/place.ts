import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Caller, mayChange, mayRead, seesAll, tokenOf, visibleTo } from "../../access/caller.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isHidden } from "../../notes/collections.js";
import { StillroomError } from "../../notes/errors.js";
import type { Fields } from "../../notes/frontmatter.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { type Note, parseNote } from "../../notes/note.js";
import { type Scope, scopeFields, scopeKeyOf } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import { EVERY_NOTE, isVisible } from "../memory.js";
import type { Session } from "../operation.js";
import { folderPath, type NoteLine } from "./line.js";

/** Where an imported note goes, and what it then says. */
export interface Placed {
  path: string;
  text: string;
  id?: string;
  scope: Scope;
}

type References = Pick<Note, "supersedes" | "promotedFrom">;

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

  const isOwn = known && isVisible(session, known) && scopeKeyOf(known.scope) === scopeKeyOf(note.scope);
  if (isOwn) {
    const references = isConfined(caller) ? withinReach(session, note, known) : note;
    return { path: known.path, text: withReferences(line.text, note, references), id: note.id, scope: note.scope };
  }
  const scope = { ...note.scope, ...caller.scope };
  if (!mayRead(caller, scope)) throw new StillroomError("forbidden", "it has no scope, and this token must name one");
  const home = fingerprint(scopeKeyOf(caller.scope) + (Object.keys(caller.scope).length > 0 ? "" : caller.name));
  const { id, ...references } = renamed(note, home, isConfined(caller));
  const rescoped = editFrontmatter(line.text, { ...(id !== undefined && { id }), ...scopeFields(scope) });
  const text = withReferences(rescoped, note, references);
  const moved = join(folder, "imported", home, ...steps);
  const edited = parseNote(text, moved);
  if (scopeKeyOf(edited.scope) !== scopeKeyOf(scope) || edited.id !== id)
    throw new StillroomError("invalid_input", "its frontmatter gives its scope or id in more than one way");
  return { path: moved, text, id: edited.id, scope };
}

/** A reference can reach any note of the same owner, and a token for one project or session may not change them all. */
function isConfined(caller: Caller): boolean {
  const { project, session } = tokenOf(caller).scope;
  return (project ?? session) !== undefined;
}

/** The references that the note had already, and those to notes that the caller may change. */
function withinReach({ indexes, caller }: Session, note: Note, known: NoteRecord): References {
  const kept = (kind: keyof References): string[] =>
    note[kind].flatMap((reference) => {
      if (known[kind].includes(reference)) return reference;
      const target = indexes.metadata.resolve(reference, visibleTo(caller, EVERY_NOTE));
      return target && mayChange(caller, target.scope) ? target.key : [];
    });
  return { supersedes: kept("supersedes"), promotedFrom: kept("promotedFrom") };
}

/** Paths and links are resolved by their last part, and so still hold. With `besideOnly`, they reach no other folder. */
function renamed(note: Note, home: string, besideOnly: boolean): References & { id?: string } {
  const idFor = (former: string): string => `i-${fingerprint(`${home} ${former}`)}`;
  const followed = (reference: string): string => {
    if (!/\/|\[\[|\.md$/i.test(reference)) return idFor(reference);
    return besideOnly ? `./${posix.basename(reference.replace(/^\[\[|[|#\]].*/gs, ""))}` : reference;
  };
  return {
    id: note.id && idFor(note.id),
    supersedes: note.supersedes.map(followed),
    promotedFrom: note.promotedFrom.map(followed),
  };
}

function withReferences(text: string, stated: References, wanted: References): string {
  const keys = [
    ["supersedes", "supersedes"],
    ["promoted_from", "promotedFrom"],
  ] as const;
  const differing = (note: References): Fields =>
    Object.fromEntries(
      keys.flatMap(([key, kind]) => (isDeepStrictEqual(note[kind], wanted[kind]) ? [] : [[key, wanted[kind]]])),
    );
  const edited = editFrontmatter(text, differing(stated));
  if (Object.keys(differing(parseNote(edited, ""))).length === 0) return edited;
  throw new StillroomError(
    "invalid_input",
    "its frontmatter gives `supersedes` or `promoted_from` in more than one way",
  );
}

function stepsOf(path: string): string[] {
  const steps = path.split("/");
  const isSound = (step: string): boolean =>
    /^[^\p{Cc}\p{Cs}\\]+$/u.test(step) && !isHidden(step) && Buffer.byteLength(step) <= MAX_NAME_BYTES;
  const isNote = (step: string): boolean => /\.md$/i.test(step);
  if (steps.every(isSound) && steps.findIndex(isNote) === steps.length - 1) return steps;
  throw new StillroomError("invalid_input", "path: give a relative path that ends in .md, with no hidden folder in it");
}
