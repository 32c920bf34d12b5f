import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Indexes } from "../../indexers/indexes.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { LaterWords } from "../../recall/later-words.js";
import { linesOf } from "../../recall/remarks.js";
import type { Case } from "./cases.js";

export interface Staged extends Case {
  project: string;
  /** The note that holds `held`. */
  path: string;
}

const [HELD_ON, LATER_ON] = ["2026-01-05", "2026-01-12"];

/** Writes a case into a project: a rule and a later session, or one session in which both were said. */
export function stage({ settings: { paths } }: Indexes, one: Case, project: string, name: string): Staged {
  const write = (path: string, fields: Record<string, unknown>, body: string): string => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, renderNote({ project, ...fields }, body));
    return path;
  };
  const said = one.sameSession ? [one.held, one.later] : [one.later];
  const turns = said.map((text, nth) => `<!-- turn ${nth + 1} on ${LATER_ON} -->\n- User: ${text}\n- Agent: Done.`);
  const digest = write(join(paths.digests, `${name}.md`), { session_id: name, created: LATER_ON }, turns.join("\n"));
  const rule = { kind: "instruction", created: HELD_ON };
  return { ...one, project, path: one.sameSession ? digest : write(join(paths.notes, `${name}.md`), rule, one.held) };
}

/** Whether `later` is among the words that are given beside `held`. */
export function isQuoted(indexes: Indexes, { held, later, path, project }: Staged): boolean {
  const note = indexes.metadata.byPath(path);
  const line = note && linesOf(indexes.metadata, note).find(({ text }) => text.includes(held));
  if (!note || !line) throw new Error(`${path} is not indexed.`);
  return new LaterWords(indexes, { project }).on(note, line).some(({ text }) => text === later);
}
