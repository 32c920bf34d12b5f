import { cpSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { narrowed, OWNER } from "../../access/caller.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { Setting } from "../../memory/moments/advice.js";
import { settingOf } from "../../memory/moments/moment.js";
import { DAY_MS } from "../../notes/dates.js";

const promptSchema = z.object({ project: z.string(), prompt: z.string() });
const lessonSchema = promptSchema.extend({
  /** A text holds the lesson if one stretch of it has a string of every group. */
  keys: z.array(z.array(z.string())),
  /** `SESSION:LINE` wherever the person had to say it again, or the agent found it out again. */
  again: z.array(z.string()).default([]),
});

export type Labelled = z.output<typeof lessonSchema>;

/** In letters and digits. */
const STRETCH = 600;

/** A set of histories is a folder with `home/` (transcripts), `lessons.jsonl`, and `quiet.jsonl`: prompts that need no memory. */
export function readLabels(set: string): { lessons: Labelled[]; quiet: z.output<typeof promptSchema>[] } {
  const rowsOf = (name: string): unknown[] =>
    readFileSync(join(set, name), "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    lessons: rowsOf("lessons.jsonl").map((row) => lessonSchema.parse(row)),
    quiet: rowsOf("quiet.jsonl").map((row) => promptSchema.parse(row)),
  };
}

/** Prompts that need a lesson and prompts that need none, spread evenly over both. */
export function promptsOf(set: string, count: number): { project: string; prompt: string }[] {
  const { lessons, quiet } = readLabels(set);
  const all = [...lessons, ...quiet];
  return Array.from({ length: count }, (_, nth) => all[Math.floor((nth * all.length) / count)] ?? []).flat();
}

export function holds(text: string, { keys }: Pick<Labelled, "keys">): boolean {
  const squashed = (words: string): string => words.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const [whole, groups] = [squashed(text), keys.map((group) => group.map(squashed))];
  const holdsAll = (stretch: string): boolean => groups.every((group) => group.some((key) => stretch.includes(key)));
  if (!holdsAll(whole)) return false;
  return groups.flat().some((key) => {
    for (let at = whole.indexOf(key); at >= 0; at = whole.indexOf(key, at + 1)) {
      if (holdsAll(whole.slice(at, at + STRETCH))) return true;
    }
    return false;
  });
}

/** Copies the set's transcripts into a HOME, all dated yesterday, so that they are read in the order of their names. */
export function copyTranscripts(set: string, home: string): void {
  cpSync(join(set, "home"), home, { recursive: true });
  const yesterday = new Date(Date.now() - DAY_MS);
  for (const file of readdirSync(join(set, "home"), { recursive: true, encoding: "utf8" })) {
    utimesSync(join(home, file), yesterday, yesterday);
  }
}

/** Settings under which every session is read in one run, by a writer that replays the replies saved in a folder. */
export function replaySettings(recordings: string): object {
  const command = [process.execPath, fileURLToPath(new URL("../replay.js", import.meta.url)), resolve(recordings)];
  return { writer: { command, maxTokensPerRun: 1e9 }, promote: { readSessions: true, dailyTokens: 1e9 } };
}

/** A session of the project that has been given nothing yet. */
export function freshSetting(indexes: Indexes, project: string): Setting {
  return settingOf(narrowed({ indexes, caller: OWNER }, { project }), {});
}
