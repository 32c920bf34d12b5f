import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { unlessMissing } from "./errors.js";
import { type Checkout, checkoutAt, hasBranch, originOf, realFolder, worktreesOf } from "./git.js";
import type { Paths } from "./paths.js";
import { appendDurably } from "./write.js";

export interface Project {
  /** What notes and searches call it. Safe as one path segment, and never changes once given. */
  name: string;
  /** A hash of the origin remote, so the same for every clone; with no remote, of the root. */
  key: string;
  /** The main working tree, or the working folder where there is no repository. */
  root: string;
}

/** A line of `projects.jsonl`: a folder that was seen to belong to a project. */
interface Sighting {
  folder: string;
  root: string;
  key: string;
  /** The name that the project gets if no other has it. */
  label: string;
  isRepository: boolean;
}

export interface ProjectOptions {
  /** The git branch that the session recorded, which helps to place a folder that is gone. */
  branch?: string;
  /** Remember nothing. */
  dryRun?: boolean;
}

/** The project that a working folder belongs to. It is remembered, so the answer holds after the folder is gone. */
export async function projectOf(paths: Paths, cwd: string, options: ProjectOptions = {}): Promise<Project> {
  const file = join(paths.state, "projects.jsonl");
  const known = await readSightings(file);
  const seen = locate(cwd.slice(0, 1024), known, options.branch);
  const fresh = seen.filter(({ folder, key }) => !known.some((old) => old.folder === folder && old.key === key));
  const [{ key, root, label }] = seen;
  let all = [...known, ...fresh];
  if (fresh.length > 0 && !options.dryRun) {
    await appendDurably(
      file,
      fresh.map((sighting) => JSON.stringify(sighting)),
    );
    // Names follow from the order of lines, so two processes that append at once still agree.
    all = await readSightings(file);
  }
  return { name: namesOf(all).get(key) ?? label, key, root };
}

async function readSightings(file: string): Promise<Sighting[]> {
  const lines = (await unlessMissing(readFile(file, "utf8")))?.split("\n") ?? [];
  return lines.flatMap((line): Sighting[] => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

/** The first project to want a name keeps it. A root that gains or changes its remote keeps its name too. */
function namesOf(sightings: readonly Sighting[]): Map<string, string> {
  const byKey = new Map<string, string>();
  const byRoot = new Map<string, string>();
  const taken = new Set<string>();
  for (const { key, root, label } of sightings) {
    const free = taken.has(label.toLowerCase()) ? `${label}-${key.slice(0, 6)}` : label;
    const name = byKey.get(key) ?? byRoot.get(root) ?? free;
    byKey.set(key, name);
    byRoot.set(root, name);
    taken.add(name.toLowerCase());
  }
  return byKey;
}

/** A worktree kept inside its repository, by the usual conventions. */
const INNER_WORKTREE = /[/\\](?:\.worktrees|\.claude[/\\]worktrees)[/\\].*/s;

function locate(cwd: string, known: readonly Sighting[], branch?: string): [Sighting, ...Sighting[]] {
  const hadBranch = Boolean(branch) && branch !== "HEAD";
  // A path from another system cannot be looked at, and a relative one must not be read against our own.
  if (!isAbsolute(cwd)) return [plainFolder(cwd.replace(INNER_WORKTREE, ""), false)];
  const start = realFolder(resolve(cwd));
  for (let folder = start; ; folder = dirname(folder)) {
    const checkout = checkoutAt(folder);
    if (checkout) return sightingsOf(checkout);
    if (!existsSync(folder)) {
      const remembered = known.findLast((old) => old.folder === folder && (old.isRepository || folder === start));
      if (remembered) return [remembered];
      const main = branch && hadBranch ? checkoutBeside(folder, branch) : undefined;
      if (main) return sightingsOf({ ...main, top: folder });
    }
    if (folder === dirname(folder)) break;
  }
  const outer = start.replace(INNER_WORKTREE, "");
  const isHome = /^\/(?:(?:home|Users)\/[^/]+|root)?$/.test(outer || "/");
  return [plainFolder(isHome ? start : outer, hadBranch && !existsSync(start))];
}

/** `shop-fix` was a worktree of `shop` beside it, if `shop` has the side branch that the session was on. */
function checkoutBeside(gone: string, branch: string): Checkout | undefined {
  if (["main", "master", "develop", "dev", "trunk"].includes(branch)) return undefined;
  const cuts = [...gone.matchAll(/[-_.](?=[^/\\]*$)/g)].map(({ index }) => index).reverse();
  return cuts.map((cut) => checkoutAt(gone.slice(0, cut))).find((main) => main && hasBranch(main, branch));
}

function sightingsOf(checkout: Checkout): [Sighting, ...Sighting[]] {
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

function plainFolder(folder: string, isRepository: boolean): Sighting {
  return { folder, root: folder, key: keyOf(folder), label: labelOf(folder), isRepository };
}

function keyOf(identity: string): string {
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
