import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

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
  // A submodule has a git folder to itself, and is a repository in its own right.
  if (basename(dirname(own)) !== "worktrees") return { top, root: top, common: own };
  const common = realFolder(dirname(dirname(own)));
  return { top, root: basename(common).startsWith(".") ? dirname(common) : common, common };
}

/** The origin as `host/owner/name`, the same over SSH and HTTPS and without credentials. Undefined for a local path. */
export function originOf({ common }: Checkout): string | undefined {
  const section = /^\s*\[remote "origin"\]([^[]*)/im.exec(read(join(common, "config")) ?? "")?.[1];
  const url = /^\s*url\s*=\s*"?([^\s"]+)/im.exec(section ?? "")?.[1] ?? "";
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
