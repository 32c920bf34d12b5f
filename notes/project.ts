import { join } from "node:path";
import { checkoutAt, firstCommitOf } from "./git.js";
import { readJsonLines } from "./json.js";
import type { Paths } from "./paths.js";
import { isHomeOrRoot, keyOf, locate, type ProjectFolder, type RecordedCheckout } from "./project-folders.js";
import { currentName } from "./project-names.js";
import { appendDurably } from "./write.js";

export interface Project {
  /** What notes and searches call it. Safe as one path segment, and changed only by a rename or a merge. */
  name: string;
  /** A hash of the origin remote, so the same for every clone; with no remote, of the root. */
  key: string;
  /** The main working tree, or the project's folder where there is no repository. */
  root: string;
}

export interface ProjectOptions extends RecordedCheckout {
  /** Remember nothing. */
  dryRun?: boolean;
}

const fileOf = (paths: Paths): string => join(paths.state, "projects.jsonl");
const readFolders = (paths: Paths): ProjectFolder[] => readJsonLines(fileOf(paths));

/** The project that a working folder belongs to. It is remembered, so the answer holds after the folder is gone. */
export async function projectOf(paths: Paths, cwd: string, options: ProjectOptions = {}): Promise<Project> {
  const known = readFolders(paths);
  const seen = locate(cwd.slice(0, 1024), paths.home, known, options);
  const [own] = seen;
  const { key, root, label } = own;
  const history = await historyOf(own, known);
  const isKnown = ({ folder, key }: ProjectFolder): boolean =>
    known.some((old) => old.folder === folder && old.key === key);
  const fresh = seen.filter((one) => history || !isKnown(one)).map((one) => ({ ...one, ...history }));
  let all = [...known, ...fresh];
  if (fresh.length > 0 && !options.dryRun) {
    await appendDurably(
      fileOf(paths),
      fresh.map((one) => JSON.stringify(one)),
    );
    // Names follow from the order of lines, so two processes that append at once still agree.
    all = readFolders(paths);
  }
  return { name: currentName(paths, namesOf(all).get(key) ?? label), key, root };
}

/** The project of a folder in a repository or in a project seen before. HOME and `/` are in none. */
export async function projectAt(paths: Paths, cwd: string): Promise<Project | undefined> {
  const known = readFolders(paths);
  const [{ root, isRepository }] = locate(cwd, paths.home, known, {});
  const isProject = isRepository || known.some((old) => old.root === root);
  return isProject && !isHomeOrRoot(root, paths.home) ? projectOf(paths, cwd) : undefined;
}

/** The roots that each project was seen at on this machine, oldest first. */
export function projectRoots(paths: Paths): Map<string, string[]> {
  const known = readFolders(paths);
  const names = namesOf(known);
  const roots = new Map<string, string[]>();
  for (const { key, root, label } of known.filter((one) => one.root)) {
    const name = currentName(paths, names.get(key) ?? label);
    roots.set(name, [...new Set([...(roots.get(name) ?? []), root])]);
  }
  return roots;
}

/** The first project to want a name keeps it. A root that is moved, or gains or changes its remote, keeps its name too. */
function namesOf(folders: readonly ProjectFolder[]): Map<string, string> {
  const byKey = new Map<string, string>();
  const byRoot = new Map<string, string>();
  const taken = new Set<string>();
  for (const { key, root, label, movedFrom } of folders) {
    const free = taken.has(label.toLowerCase()) ? `${label}-${key.slice(0, 6)}` : label;
    const name = byKey.get(key) ?? byRoot.get(movedFrom ?? root) ?? free;
    byKey.set(key, name);
    if (root) byRoot.set(root, name);
    taken.add(name.toLowerCase());
  }
  return byKey;
}

/** Takes a name with a line that has no folder, so that a later repository of that name gets a suffix. */
export async function reserveName(paths: Paths, name: string): Promise<void> {
  const reserved: ProjectFolder = {
    folder: "",
    root: "",
    key: keyOf(`name ${name}`),
    label: name,
    isRepository: false,
  };
  await appendDurably(fileOf(paths), [JSON.stringify(reserved)]);
}

/**
 * What to record of a repository's past, if anything is new. Git is asked once for a repository with no origin, and
 * once for any new repository while one with no origin is missing from its place.
 */
async function historyOf(
  { root, key }: ProjectFolder,
  known: readonly ProjectFolder[],
): Promise<Pick<ProjectFolder, "firstCommit" | "movedFrom"> | undefined> {
  const lines = known.filter((old) => old.key === key);
  if (lines.some((old) => old.firstCommit) || !checkoutAt(root)) return undefined;
  // Forks and copies share a first commit too, so only a repository that has left its place can be this one.
  const isMissing = (old: ProjectFolder): boolean =>
    !checkoutAt(old.root) && !known.some(({ movedFrom }) => movedFrom === old.root);
  const missing = lines.length > 0 ? [] : known.filter((old) => old.firstCommit && isMissing(old));
  const hasOrigin = key !== keyOf(root);
  const firstCommit = hasOrigin && missing.length === 0 ? undefined : await firstCommitOf(root);
  if (!firstCommit) return undefined;
  const movedFrom = missing.findLast((old) => old.firstCommit === firstCommit)?.root;
  return { firstCommit: hasOrigin ? undefined : firstCommit, movedFrom };
}
