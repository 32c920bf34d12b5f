import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import {
  type Checkout,
  checkoutAt,
  foldersUp,
  hasBranch,
  originFrom,
  originOf,
  realFolder,
  superprojectOf,
  worktreesOf,
} from "./git.js";

/** A line of `projects.jsonl`: a folder that was seen to belong to a project. */
export interface ProjectFolder {
  folder: string;
  root: string;
  key: string;
  /** The name that the project gets if no other has it. */
  label: string;
  isRepository: boolean;
  /** Of a repository with no origin, which is otherwise known only by where it lies. */
  firstCommit?: string;
  /** The root that it had before it was moved. */
  movedFrom?: string;
}

/** What a transcript says of its repository, which helps to place a folder that is gone. */
export interface RecordedCheckout {
  branch?: string;
  /** The origin remote's URL. */
  origin?: string;
  /** The folder that the session's worktree was made from. */
  mainFolder?: string;
}

/** A folder's own line, and then those of the project's other working trees. */
type Located = [ProjectFolder, ...ProjectFolder[]];

/** A worktree kept inside its repository or in a folder named after it, by the usual conventions. */
const WORKTREE_SUFFIX = /(?:[/\\]\.worktrees|[/\\]\.claude[/\\]worktrees|(?<=[^/\\])\.worktrees)[/\\].*/s;
/** A tool's one folder for all repositories' worktrees, and the two levels below it. One of them names the repository. */
const WORKTREE_STORE = /\/(?:\.[\w-]+\/worktrees|\.[\w-]*worktrees|conductor\/workspaces)\/([^/]+)\/([^/]+)/;
const TRUNKS = ["main", "master", "develop", "dev", "trunk"];
/** Files that people keep at the top of a project. */
const TOP_FILES =
  ".hg .jj .svn AGENTS.md CLAUDE.md package.json pyproject.toml Cargo.toml go.mod pom.xml Gemfile composer.json".split(
    " ",
  );
/** Folders that hold many projects. A session that once ran in one must not join them all. */
const HOLDS_PROJECTS =
  /^(?:code|src|dev|development|work|workspaces?|projects?|repos|git|github|clients|experiments|scratch|sandbox|te?mp|desktop|documents|downloads|opt|srv|var|mnt|home|users)$/i;

/** The project that a working folder belongs to, by what is on disk and else by the folders seen before. */
export function locate(
  cwd: string,
  home: string,
  known: readonly ProjectFolder[],
  recorded: RecordedCheckout,
): Located {
  // A path from another system cannot be looked at, and a relative one must not be read against our own.
  if (!isAbsolute(cwd)) return [plainFolder(cwd.replace(WORKTREE_SUFFIX, ""), false)];
  const start = realFolder(resolve(cwd));
  const { branch, mainFolder } = recorded;
  if (mainFolder && !existsSync(start) && !known.some(({ folder }) => folder === start)) {
    const [main] = locate(mainFolder, home, known, { ...recorded, mainFolder: undefined });
    return [{ ...main, folder: start }, main];
  }
  for (const folder of foldersUp(start)) {
    const checkout = checkoutAt(folder);
    if (checkout) return foldersOf(outermost(checkout, known));
    if (existsSync(folder)) continue;
    const remembered = known.findLast((old) => old.folder === folder && (old.isRepository || folder === start));
    if (remembered) return [remembered];
    const main = checkoutBeside(folder, branch);
    if (main) return foldersOf({ ...main, top: folder });
  }

  const unsuffixed = start.replace(WORKTREE_SUFFIX, "");
  const outer = isHomeOrRoot(unsuffixed || "/", home) ? start : unsuffixed;
  const main = outer === start ? undefined : checkoutAt(outer);
  if (main) return foldersOf({ ...main, top: start });
  const wasRepository = Boolean(recorded.origin || (branch && branch !== "HEAD")) && !existsSync(start);
  return wasRepository ? [goneRepository(outer, known, recorded)] : withoutGit(outer, home, known);
}

export function isHomeOrRoot(folder: string, home: string): boolean {
  return folder === realFolder(home) || /^\/(?:(?:home|Users)\/[^/]+|root)?$/.test(folder);
}

/** A submodule is part of the repository around it, unless it already has a memory of its own. */
function outermost(checkout: Checkout, known: readonly ProjectFolder[]): Checkout {
  const outer = known.some(({ root }) => root === checkout.root) ? undefined : superprojectOf(checkout);
  return outer ? outermost(outer, known) : checkout;
}

/** `shop-fix` was a worktree of `shop` beside it, if `shop` has the side branch that the session was on. */
function checkoutBeside(gone: string, branch?: string): Checkout | undefined {
  if (!branch || branch === "HEAD" || TRUNKS.includes(branch)) return undefined;
  const cuts = [...gone.matchAll(/[-_.](?=[^/\\]*$)/g)].map(({ index }) => index).reverse();
  return cuts.map((cut) => checkoutAt(gone.slice(0, cut))).find((main) => main && hasBranch(main, branch));
}

/** Placed by the origin that the session recorded, else by the one known repository that its path names. */
function goneRepository(folder: string, known: readonly ProjectFolder[], recorded: RecordedCheckout): ProjectFolder {
  const own = plainFolder(folder, true);
  const origin = recorded.origin && originFrom(recorded.origin);
  if (origin) {
    const key = keyOf(origin.toLowerCase());
    const label = folder.toLowerCase().includes(labelOf(origin).toLowerCase()) ? labelOf(origin) : own.label;
    return { ...(known.find((old) => old.key === key) ?? { ...own, key, label }), folder };
  }
  const names = WORKTREE_STORE.exec(folder)?.slice(1) ?? [];
  const named = known.filter(
    (old) => old.isRepository && old.folder === old.root && names.includes(basename(old.root)),
  );
  const [main] = named;
  return main && named.every(({ root }) => root === main.root) ? { ...main, folder } : own;
}

/** A folder with no git belongs to the nearest one around it that is a project, by its files or by earlier sessions. */
function withoutGit(folder: string, home: string, known: readonly ProjectFolder[]): Located {
  const remembered = known.findLast((old) => old.folder === folder && !old.isRepository);
  if (remembered) return [remembered];
  const above = foldersUp(dirname(folder));
  const end = above.findIndex((outer) => isHomeOrRoot(outer, home) || outer === realFolder(tmpdir()));
  const around = [folder, ...above.slice(0, Math.max(0, end))];
  const tops = around.filter((outer) => TOP_FILES.some((name) => existsSync(join(outer, name))));
  const seen = around.filter((outer) => known.some(({ root }) => root === outer));
  const mayOwn = (outer: string): boolean => outer === folder || !HOLDS_PROJECTS.test(basename(outer));
  const candidates = [...tops.filter((top) => seen.includes(top)), ...tops, ...seen];
  const top = plainFolder(candidates.find(mayOwn) ?? folder, false);
  return top.folder === folder ? [top] : [{ ...top, folder }, top];
}

function foldersOf(checkout: Checkout): Located {
  const { root, top } = checkout;
  const origin = originOf(checkout);
  const project = {
    root,
    key: keyOf(origin?.toLowerCase() ?? root),
    label: labelOf(origin ?? root),
    isRepository: true,
  };
  const others = [...new Set([root, ...worktreesOf(checkout)])].filter((folder) => folder !== top);
  return [{ folder: top, ...project }, ...others.map((folder) => ({ folder, ...project }))];
}

function plainFolder(folder: string, isRepository: boolean): ProjectFolder {
  return { folder, root: folder, key: keyOf(folder), label: labelOf(folder), isRepository };
}

export function keyOf(identity: string): string {
  return createHash("sha256").update(identity).digest("hex").slice(0, 16);
}

function labelOf(path: string): string {
  const last = path.split(/[/\\]/).findLast(Boolean) ?? "";
  const safe = last
    .normalize("NFC")
    .replace(/\.git$/, "")
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-");
  const label =
    [...safe]
      .slice(0, 50)
      .join("")
      .replace(/^[.-]+|[.-]+$/g, "") || "root";
  // Notes under node_modules are not indexed, and Windows reserves the others.
  return /^(?:node_modules|null?|con|prn|aux|(?:com|lpt)\d)$/i.test(label) ? `${label}-project` : label;
}
