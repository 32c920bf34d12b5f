import type { NoteRecord } from "../../indexers/metadata/record.js";
import { listOf } from "../../notes/note.js";

/** What an agent is about to do, or what just went wrong. */
export interface ToolUse {
  command?: string;
  files?: string[];
  error?: string;
}

/** Why the note bears on this use of a tool, if its frontmatter names the file, the command or the error. */
export function triggerOf({ fields }: NoteRecord, { command = "", files = [], error }: ToolUse): string | undefined {
  if (error !== undefined)
    return listOf(fields.errors).some((known) => error.includes(known)) ? "names the error" : undefined;
  if (listOf(fields.commands).some((known) => command.includes(known))) return "names the command";
  const isNamed = (file: string): boolean => listOf(fields.files).some((known) => `/${file}`.endsWith(`/${known}`));
  return files.some(isNamed) ? "names the file" : undefined;
}
