import { join } from "node:path";
import picomatch from "picomatch";
import { type Paths, pathWithin } from "./paths.js";

/** A named folder of notes. Collections may overlap. */
export interface Collection {
  name: string;
  path: string;
  pattern: string;
  ignore: string[];
  includeByDefault: boolean;
  /** Whether hooks may quote it to an agent unasked. Unset where its owner has not said, which allows it. */
  inject?: boolean;
  /** Descriptions by path prefix. */
  context: Record<string, string>;
}

export type Tier = "session" | "working" | "distilled";

/** The names of the collections that a hook may quote unasked. The others are searched only on request. */
export function injectedCollections(collections: readonly Collection[]): string[] {
  return collections
    .filter(({ includeByDefault, inject = true }) => includeByDefault && inject)
    .map(({ name }) => name);
}

/** Hidden folders hold other tools' state (`.git`, `.obsidian`, `.trash`) and expired notes. */
export function isHidden(inner: string): boolean {
  return /(?:^|\/)(?:\.|node_modules(?:\/|$))/.test(inner);
}

const matchers = new WeakMap<Collection, (inner: string) => boolean>();

/** Whether a path below the collection's folder is one of its notes. */
export function holds(collection: Collection, inner: string): boolean {
  let matches = matchers.get(collection);
  if (!matches) {
    matches = matcherOf(collection);
    matchers.set(collection, matches);
  }
  return matches(inner) && !isHidden(inner);
}

/** A scan asks about every file, and the usual pattern needs only a look at the ending. */
function matcherOf({ pattern, ignore }: Collection): (inner: string) => boolean {
  if (pattern === "**/*.md" && ignore.length === 0) return (inner) => inner.slice(-3).toLowerCase() === ".md";
  return picomatch(pattern, { ignore, nocase: true, flags: "is" });
}

/** A note's name in each collection that holds it, as `collection/path`. */
export function filesOf(collections: readonly Collection[], path: string): string[] {
  return collections.flatMap((collection) => {
    const inner = pathWithin(collection.path, path);
    return inner && holds(collection, inner) ? [`${collection.name}/${inner}`] : [];
  });
}

/** `collection/path`: a name that holds on any machine. Also names expired notes, which no collection holds. */
export function fileOf(collections: readonly Collection[], path: string): string | undefined {
  const around = collections.find((collection) => pathWithin(collection.path, path));
  return filesOf(collections, path)[0] ?? (around && `${around.name}/${pathWithin(around.path, path)}`);
}

/** Where a `collection/path` name lies on this machine. Never outside the collection's folder. */
export function pathOf(collections: readonly Collection[], file: string): string | undefined {
  const collection = collections.find(({ name }) => name === collectionOf(file));
  const path = collection && join(collection.path, file.slice(collection.name.length));
  return path && pathWithin(collection.path, path) ? path : undefined;
}

export function collectionOf(file: string): string {
  return file.split("/", 1)[0] ?? file;
}

/** The tier whose folder holds the path. Notes anywhere else are only indexed: no job touches them. */
export function tierOfFolder(paths: Paths, path: string): Tier | undefined {
  if (pathWithin(paths.digests, path)) return "session";
  if (pathWithin(paths.distilled, path)) return "distilled";
  return pathWithin(paths.notes, path) ? "working" : undefined;
}
