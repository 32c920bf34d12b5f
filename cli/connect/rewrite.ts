import { messageOf, StillroomError } from "../../notes/errors.js";
import { type Place, valueAt } from "../edit/format.js";
import type { Entry, SettingsFile } from "./entry.js";

/** The containers that a file had before Stillroom's entries went in, each with its spelling if it was empty. */
export type Containers = Record<string, string>;

export interface Rewrite {
  text: string;
  /** A line for each entry that changes, or that is left to the user. */
  steps: string[];
}

/** Every container above an entry, innermost first. */
function placesOf({ entries }: SettingsFile): Place[] {
  const places = entries.flatMap(({ within }) => [[], ...within.map((_, depth) => within.slice(0, depth + 1))]);
  return [...new Map(places.map((place) => [place.join(), place])).values()].sort((a, b) => b.length - a.length);
}

export function containersIn(file: SettingsFile, text: string): Containers {
  const { format } = file;
  return explained(file, () => {
    const data = format.parse(text);
    const exists = (place: Place): boolean =>
      place.length > 0 ? valueAt(data, place) !== undefined : /^\s*\{/m.test(text);
    return Object.fromEntries(
      placesOf(file)
        .filter(exists)
        .map((place) => [place.join("."), format.spelling?.(text, place) ?? ""]),
    );
  });
}

/** The text with every entry in it. One from another installation or another Node is replaced. */
export function withEntries(file: SettingsFile, original: string): Rewrite {
  const { format, entries } = file;
  return explained(file, () => {
    let text = original;
    const steps: string[] = [];
    for (const entry of entries) {
      const found = entry.find(format.parse(text));
      if (found?.isCurrent) continue;
      text = without(file, text, entry);
      const addition = entry.addition(format.parse(text));
      if (addition) text = format.add(text, addition.place, addition.value);
      if (addition && !entry.find(format.parse(text))?.isCurrent)
        throw new Error(`the ${entry.label} would not be read`);
      steps.push(
        addition
          ? `${found ? "~" : "+"} ${entry.label}: ${entry.target}`
          : `= ${entry.label}: your own "stillroom" entry stays`,
      );
    }
    return { text, steps };
  });
}

/** The text less every entry, and less the containers that only held them. With no record of those, a JSON file stays valid. */
export function withoutEntries(file: SettingsFile, original: string, kept: Containers = { "": "{}" }): Rewrite {
  const { format, entries } = file;
  return explained(file, () => {
    const present = entries.filter((entry) => entry.find(format.parse(original)));
    let text = present.reduce((text, entry) => without(file, text, entry), original);
    for (const place of present.length > 0 ? placesOf(file) : []) {
      const value = valueAt(format.parse(text), place);
      if (value === undefined || Object.keys(value ?? {}).length > 0) continue;
      const spelling = kept[place.join(".")];
      if (spelling === undefined) text = format.remove(text, place);
      else if (spelling) text = format.respell?.(text, place, spelling) ?? text;
    }
    return { text, steps: present.map(({ label }) => `- ${label}`) };
  });
}

function without(file: SettingsFile, text: string, entry: Entry): string {
  const found = entry.find(file.format.parse(text));
  if (!found) return text;
  const shorter = file.format.remove(text, found.place);
  if (shorter === text) throw new Error(`the ${entry.label} is written in a form that only you can take out`);
  return without(file, shorter, entry);
}

function explained<T>({ path }: SettingsFile, edit: () => T): T {
  try {
    return edit();
  } catch (cause) {
    const reason = messageOf(cause).replace(/\n.*/s, "");
    throw new StillroomError("invalid_settings", `Cannot edit ${path}: ${reason}. Nothing was changed.`, { cause });
  }
}
