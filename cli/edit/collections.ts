import { stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Collection } from "../../notes/collections.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { pathWithin } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { slugify } from "../../notes/text.js";
import { valueAt } from "./format.js";
import { readExactly, replaceText } from "./text-file.js";
import { yaml } from "./yaml.js";

export interface NewCollection {
  /** Absolute. */
  path: string;
  /** Default: the folder's. */
  name?: string;
  pattern?: string;
  ignore?: string[];
  /** Let hooks quote it unasked. Default: no. */
  inject?: boolean;
}

/** Adds a folder to config.yaml, and changes no other byte of it. Adding it again changes nothing. */
export async function addCollection(
  settings: Settings,
  given: NewCollection,
): Promise<{ name: string; isNew: boolean }> {
  const { path, pattern, ignore, inject = false, name = slugify(basename(path)) || "notes" } = given;
  const refuse = (message: string): never => {
    throw new StillroomError("invalid_input", message);
  };
  if (!(await unlessMissing(stat(path)))?.isDirectory()) refuse(`There is no folder at ${path}.`);
  if (!/^[\p{L}\p{N}][^/\\\p{Cc}]{0,99}$/u.test(name))
    refuse("A collection's name starts with a letter or digit, and has no slash and at most 100 characters.");
  const known = settings.collections.find((collection) => collection.name === name);
  const isSame =
    known?.path === path &&
    known.pattern === (pattern ?? known.pattern) &&
    `${known.ignore}` === `${ignore ?? known.ignore}`;
  if (isSame && inject) await setInjected(settings, name, true);
  if (isSame) return { name, isNew: false };
  if (known) refuse(`There is already a collection "${name}", of ${known.path}. Choose another name with --name.`);
  const inHome = pathWithin(settings.paths.home, path);
  await editCollections(settings, (text, key) =>
    yaml.add(text, [key, name], { path: inHome ? `~/${inHome}` : path, pattern: pattern || undefined, ignore, inject }),
  );
  return { name, isNew: true };
}

/** Says whether hooks may quote a collection unasked. One that config.yaml does not have yet is copied there whole. */
export async function setInjected(settings: Settings, name: string, inject: boolean): Promise<void> {
  const { name: _, ...fields } = collectionNamed(settings, name);
  await editCollections(settings, (text, key) => {
    if (valueAt(yaml.parse(text), [key, name]) === undefined) return yaml.add(text, [key, name], { ...fields, inject });
    const place = [key, name, "inject"];
    return yaml.add(yaml.remove(text, place), place, inject);
  });
}

function collectionNamed({ collections }: Settings, name: string): Collection {
  const found = collections.find((collection) => collection.name === name);
  if (found) return found;
  const names = collections.map((collection) => collection.name);
  throw new StillroomError("not_found", `There is no collection "${name}". Known: ${names.join(", ")}.`);
}

/** Takes a collection out of config.yaml. Its notes stay where they are. */
export async function removeCollection(settings: Settings, name: string): Promise<void> {
  collectionNamed(settings, name);
  await editCollections(settings, (text, key) => {
    if (valueAt(yaml.parse(text), [key, name]) === undefined) {
      const message = `"${name}" is not in ${settings.paths.config}: it is one of Stillroom's own, or comes from ${settings.paths.qmdConfig}.`;
      throw new StillroomError("invalid_input", message);
    }
    const shorter = yaml.remove(text, [key, name]);
    // The key goes with its last collection, unless the user has written something on or below its line.
    const isBare =
      !valueAt(yaml.parse(shorter), [key]) && !new RegExp(`${key}:(?:[ \\t]*|\\s*\\n[ \\t]+)#`).test(shorter);
    return isBare ? yaml.remove(shorter, [key]) : shorter;
  });
}

async function editCollections({ paths }: Settings, edit: (text: string, key: string) => string): Promise<void> {
  const before = await readExactly(paths.config);
  const key = Object.keys(yaml.parse(before ?? "") ?? {}).find((typed) => typed.toLowerCase() === "collections");
  const after = edit(before ?? "", key ?? "collections");
  try {
    yaml.parse(after);
  } catch (cause) {
    throw new StillroomError("invalid_settings", `Cannot edit ${paths.config} as it is laid out. Edit it by hand.`, {
      cause,
    });
  }
  await replaceText(paths.config, before, after);
}
