import { StillroomError } from "../../notes/errors.js";
import type { Paths } from "../../notes/paths.js";
import { valueAt } from "./format.js";
import { readExactly, replaceText } from "./text-file.js";
import { yaml } from "./yaml.js";

/** Settings are read in any letter case, with or without dashes. */
const bare = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

/** Sets values such as `promote.readSessions` in config.yaml, and changes no other byte of it. */
export async function setSettings(paths: Paths, values: Record<string, string | boolean>): Promise<void> {
  const before = await readExactly(paths.config);
  let text = before ?? "";
  try {
    for (const [name, value] of Object.entries(values)) {
      const place = placeAsTyped(yaml.parse(text), name);
      text = yaml.add(yaml.remove(text, place), place, value);
      if (valueAt(yaml.parse(text), place) !== value) throw new Error(`${name} would not be read`);
    }
  } catch (cause) {
    const lines = Object.entries(values).map(([name, value]) => `${name}: ${value}`);
    const message = `Cannot edit ${paths.config} as it is laid out. Set ${lines.join(" and ")} by hand.`;
    throw new StillroomError("invalid_settings", message, { cause });
  }
  await replaceText(paths.config, before, text);
}

function placeAsTyped(data: unknown, name: string): string[] {
  const place: string[] = [];
  for (const key of name.split(".")) {
    place.push(Object.keys(valueAt(data, place) ?? {}).find((typed) => bare(typed) === bare(key)) ?? key);
  }
  return place;
}
