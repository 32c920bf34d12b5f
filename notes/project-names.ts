import { statSync } from "node:fs";
import { join } from "node:path";
import { readJsonLines } from "./json.js";
import type { Paths } from "./paths.js";
import type { Scope } from "./scope.js";
import { appendDurably } from "./write.js";

// Renaming or merging projects rewrites no note and no token. The old name goes on meaning the new one, and is
// translated wherever a project's name comes in: from a note, a request, a token or a working folder.

/** A line of `project-names.jsonl`. */
interface Rename {
  from: string;
  to: string;
}

type State = Pick<Paths, "state">;

const fileOf = (paths: State): string => join(paths.state, "project-names.jsonl");

/** Every note that is indexed asks, so the file is read again only when it has changed. */
let cached = { stamp: "", renames: new Map<string, string>() };

/** Each former name, with the name that its project has now. */
export function projectRenames(paths: State): ReadonlyMap<string, string> {
  const file = fileOf(paths);
  const stamp = `${file} ${statSync(file, { throwIfNoEntry: false })?.size}`;
  if (cached.stamp === stamp) return cached.renames;
  const renames = new Map<string, string>();
  for (const { from, to } of readJsonLines<Rename>(file)) {
    for (const [former, current] of renames) if (current === from) renames.set(former, to);
    renames.set(from, to);
    // A project may take one of its former names back.
    renames.delete(to);
  }
  cached = { stamp, renames };
  return renames;
}

export function currentName(paths: State, project: string): string {
  return projectRenames(paths).get(project.normalize("NFC")) ?? project;
}

export function formerNames(paths: State, project: string): string[] {
  return [...projectRenames(paths)].flatMap(([former, current]) => (current === project ? [former] : []));
}

/** The scope, with its project under the name that it has now. */
export function withCurrentName<Given extends Scope>(paths: State, scope: Given): Given {
  const project = scope.project && currentName(paths, scope.project);
  return project === scope.project ? scope : { ...scope, project };
}

export async function recordRename(paths: State, from: string, to: string): Promise<void> {
  const rename: Rename = { from: from.normalize("NFC"), to: to.normalize("NFC") };
  await appendDurably(fileOf(paths), [JSON.stringify(rename)]);
}
