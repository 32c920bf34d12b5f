import { dirname, relative, sep } from "node:path";
import type { Change } from "../archive/editor.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import type { Fields } from "../notes/frontmatter.js";
import { editFrontmatter } from "../notes/frontmatter-edit.js";
import { readNoteBytes } from "../notes/note.js";
import { redact } from "../notes/redact/redact.js";
import { ownerKey, type Scope } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { fingerprint, slugify } from "../notes/text.js";

/** A change to these keys alone, which holds only while the note is as the index saw it. */
export async function changeFrontmatter(note: NoteRecord, fields: Fields, reason: string): Promise<Change> {
  const bytes = await readNoteBytes(note.path);
  const text = bytes.toString();
  if (!Buffer.from(text).equals(bytes))
    throw new StillroomError("conflict", `${note.path} was left alone, because it is not UTF-8.`);
  return {
    path: note.path,
    before: note.sha,
    content: editFrontmatter(text, fields),
    note: note.key,
    scope: note.scope,
    reason,
  };
}

/** Notes that others wrote may hold secrets, and a job must not copy them into a note of its own. */
export async function withoutSecrets(settings: Settings, text: string): Promise<string> {
  return (await redact(text, settings.redact)).text;
}

/** A markdown link from one note to another. */
export function linkTo(label: string, from: string, to: string): string {
  const steps = relative(dirname(from), to).split(sep);
  const escaped = steps.map((step) =>
    step.replace(/[\s()<>#%:?[\]\\]/g, (mark) =>
      /[()]/.test(mark) ? `%${mark.charCodeAt(0).toString(16)}` : encodeURIComponent(mark),
    ),
  );
  return `[${label}](${escaped.join("/")})`;
}

/** The folder for a scope's notes within a tier: its project's, and below `scoped/` for anyone but the owner. */
export function folderOf(scope: Scope): string[] {
  const owner = ownerKey(scope) === ownerKey({}) ? [] : ["scoped", fingerprint(ownerKey(scope)).slice(0, 8)];
  return [...owner, slugify(scope.project ?? "", 40)];
}

/** Text that cannot open a heading, list, quotation, fence or comment when it starts a line. */
export function asProse(text: string): string {
  return text.replace(/^(?=[#>|<]|[-*+=_] |```|~~~|---)/, "\\").replaceAll("<!--", "<\\!--");
}
