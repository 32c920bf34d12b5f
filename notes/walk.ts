import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import picomatch from "picomatch";
import { type Collection, holds, isHidden } from "./collections.js";
import { codeOf, messageOf } from "./errors.js";
import { pathWithin } from "./paths.js";

export type Found =
  | { kind: "note"; path: string; stats: Stats }
  /** A link that is not followed. */
  | { kind: "skipped"; path: string; reason: string }
  /** Could not look: whatever was known at or below this path may still be there. */
  | { kind: "unreadable"; path: string; reason: string };

interface Place {
  path: string;
  /** Below the collection's folder. */
  name: string;
  isLink: boolean;
  entry?: Dirent;
}

const MISNAMED = "its name is not UTF-8, so it is neither indexed nor archived; rename it";

/**
 * Every note of a collection, at or below `start`. A link is followed only to a file inside one of `collections`,
 * so the walk always ends and never leaves what was configured.
 */
export function* walk(
  collection: Collection,
  collections: readonly Collection[],
  start: string = collection.path,
): Generator<Found> {
  const inner = pathWithin(collection.path, start);
  if (inner === undefined || isHidden(inner)) return;
  const waiting: Place[] = [{ path: start, name: inner, isLink: inner !== "" && isLinked(collection, start, inner) }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { path, name, isLink } = next;
    try {
      const reason = isLink ? whyNotFollowed(collections, path) : undefined;
      const stats = reason ? undefined : statSync(path, { throwIfNoEntry: false });
      if (reason) yield { kind: "skipped", path, reason };
      else if (!stats && isMisnamed(collection, next)) yield { kind: "unreadable", path, reason: MISNAMED };
      else if (stats?.isFile() && holds(collection, name)) yield { kind: "note", path, stats };
      else if (stats?.isDirectory() && mayHoldNotes(collection, name)) {
        const [folder, above] = [join(path, sep), name && `${name}/`];
        for (const entry of readdirSync(path, { withFileTypes: true }).reverse()) {
          if (isHidden(entry.name)) continue;
          waiting.push({ path: folder + entry.name, name: above + entry.name, isLink: entry.isSymbolicLink(), entry });
        }
      }
    } catch (error) {
      if (codeOf(error) !== "ENOENT") yield { kind: "unreadable", path, reason: messageOf(error) };
    }
  }
}

/** Node lists a name that is not UTF-8 with U+FFFD for its stray bytes, and then finds nothing by that name. */
function isMisnamed(collection: Collection, { path, name, entry }: Place): boolean {
  if (!basename(path).includes("\uFFFD")) return false;
  const listed =
    entry ?? readdirSync(dirname(path), { withFileTypes: true }).find((one) => one.name === basename(path));
  return listed !== undefined && (listed.isDirectory() ? mayHoldNotes(collection, name) : holds(collection, name));
}

/** Whether the pattern's leading folders allow a match below this one, which spares walking transcripts and the like. */
export function mayHoldNotes(collection: Collection, inner: string): boolean {
  if (inner === "" || /^\*\*|[{(]/.test(collection.pattern)) return true;
  const globs = collection.pattern.split("/");
  for (const [depth, folder] of inner.split("/").entries()) {
    const glob = globs[depth];
    if (glob?.includes("**")) return true;
    if (!glob || !picomatch.isMatch(folder, glob, { nocase: true })) return false;
  }
  return true;
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Whether the path, or any folder between it and the collection's own, is a link. */
function isLinked(collection: Collection, path: string, inner: string): boolean {
  const real = realPath(path);
  return real !== undefined && real !== join(realPath(collection.path) ?? collection.path, inner);
}

function whyNotFollowed(collections: readonly Collection[], path: string): string | undefined {
  const target = realPath(path);
  if (!target) return "a dead link";
  const isConfigured = collections.some((other) => {
    const inner = pathWithin(realPath(other.path) ?? other.path, target);
    return inner !== undefined && (statSync(target).isDirectory() || holds(other, inner));
  });
  if (!isConfigured) return `a link to ${target}, which no collection holds; add one to index it`;
  return statSync(target).isDirectory()
    ? `a link to the folder ${target}, which is indexed in its own place`
    : undefined;
}
