import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathWithin } from "./paths.js";

/** A checkout, read from git's own files so that no process is started. */
export interface Checkout {
  /** The top of this working tree, which may be a linked worktree. */
  top: string;
  /** The top of the main working tree. */
  root: string;
  /** The git folder that all its worktrees share. */
  common: string;
}

/** Undefined for a folder too, or a file that cannot be read: either way it says nothing. */
function read(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** The path with links resolved, as far as it still exists. */
export function realFolder(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realFolder(dirname(path)), basename(path));
  }
}

/** The folder, and then each one above it. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

/** The innermost checkout that holds the folder. */
export function enclosingCheckout(folder: string): Checkout | undefined {
  const top = foldersUp(folder).find((outer) => existsSync(join(outer, ".git")));
  return top ? checkoutAt(top) : undefined;
}

/** The checkout whose top is exactly this folder. */
export function checkoutAt(top: string): Checkout | undefined {
  const dotGit = join(top, ".git");
  if (!existsSync(dotGit)) return undefined;
  const pointer = /^gitdir: *(.+)/.exec(read(dotGit) ?? "")?.[1];
  if (!pointer) return { top, root: top, common: dotGit };
  const own = resolve(top, pointer);
  // A submodule has a git folder to itself.
  if (basename(dirname(own)) !== "worktrees") return { top, root: top, common: own };
  const common = realFolder(dirname(dirname(own)));
  return { top, root: basename(common).startsWith(".") ? dirname(common) : common, common };
}

/** The repository that has this one as a submodule, and so keeps its git folder. */
export function superprojectOf({ root, common }: Checkout): Checkout | undefined {
  const outer = enclosingCheckout(dirname(root));
  return outer && pathWithin(outer.common, common) ? outer : undefined;
}

/** Undefined if it has no commit, or git is missing or slow. Commits are packed, so this alone starts a process. */
export async function firstCommitOf(root: string): Promise<string | undefined> {
  const { execFile } = await import("node:child_process");
  const args = ["-C", root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"];
  // No GIT_DIR may lead to another repository, and a partial clone must not fetch.
  const options = { env: { PATH: process.env.PATH, GIT_NO_LAZY_FETCH: "1" }, timeout: 5000 };
  return new Promise((done) => execFile("git", args, options, (error, id) => done(error ? undefined : id.trim())));
}

export function originOf({ common }: Checkout): string | undefined {
  const section = /^\s*\[remote "origin"\]([^[]*)/im.exec(read(join(common, "config")) ?? "")?.[1];
  return originFrom(/^\s*url\s*=\s*"?([^\s"]+)/im.exec(section ?? "")?.[1] ?? "");
}

/** A remote as `host/owner/name`, the same over SSH and HTTPS and without credentials. Undefined for a local path. */
export function originFrom(url: string): string | undefined {
  const [, host, path] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)/i.exec(url) ??
    /^(?:[^/]*@)?([^/:]{2,}):(?!\/\/)(.+)/.exec(url) ??
    [];
  return path && `${host}/${path.replace(/^\/|(?:\.git)?\/?$/g, "")}`;
}

/** The linked worktrees that git still lists, also those whose folders were deleted. */
export function worktreesOf({ common }: Checkout): string[] {
  const folder = join(common, "worktrees");
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const dotGit = read(join(folder, name, "gitdir"));
    return dotGit ? [realFolder(dirname(resolve(folder, name, dotGit)))] : [];
  });
}

export function hasBranch({ common }: Checkout, branch: string): boolean {
  const packed = read(join(common, "packed-refs"))?.split("\n") ?? [];
  return (
    existsSync(join(common, "refs/heads", branch)) || packed.some((line) => line.endsWith(` refs/heads/${branch}`))
  );
}
