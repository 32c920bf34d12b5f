import { appendFile, readFile, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { unlessMissing } from "../../notes/errors.js";
import { parseJson } from "../../notes/json.js";
import type { Paths } from "../../notes/paths.js";
import { type Scope, scopeSchema } from "../../notes/scope.js";
import { oneLine, shorten } from "../../notes/text.js";
import { makeFolder } from "../../notes/write.js";
import type { Session } from "../operation.js";
import { openScreen } from "../screen.js";

const askedSchema = z.object({ time: z.string(), query: z.string(), scope: scopeSchema });

export const gapSchema = z.object({ query: z.string(), times: z.int(), lastAsked: z.string() });

/** When the file reaches this size it replaces the one before it, so at most twice this is kept. */
const FILE_BYTES = 256 * 1024;
const QUERY_CHARS = 200;

const filesOf = ({ state }: Paths): [older: string, newer: string] => [
  join(state, "unanswered.old.jsonl"),
  join(state, "unanswered.jsonl"),
];

/** Keeps, redacted, a question that found nothing. It never rejects, so a search need not wait for it. */
export async function recordGap({ indexes: { settings }, caller }: Session, question: string): Promise<void> {
  const [older, newer] = filesOf(settings.paths);
  try {
    const screen = await openScreen(settings);
    // A read takes any scope, but one that holds a secret must not be written down.
    screen.check(caller.scope);
    // Redacted whole, since a cut could leave the start of a secret in a form that no rule knows.
    const query = shorten(oneLine(screen.text(question)), QUERY_CHARS);
    const size = (await unlessMissing(stat(newer)))?.size;
    if (size === undefined) await makeFolder(settings.paths.state);
    else if (size >= FILE_BYTES) await rename(newer, older);
    const line = JSON.stringify({ time: new Date().toISOString(), query, scope: caller.scope });
    await appendFile(newer, `${line}\n`, { mode: 0o600 });
  } catch {
    // A full disk or a refused scope is reported by the writes that matter.
  }
}

/** The most asked first. A question that is the start of the next one was still being typed, and is left out. */
export async function readGaps(
  paths: Paths,
  since: string,
  isVisible: (scope: Scope) => boolean,
): Promise<z.output<typeof gapSchema>[]> {
  const texts = await Promise.all(filesOf(paths).map((file) => unlessMissing(readFile(file, "utf8"))));
  const lines = texts
    .join("\n")
    .split("\n")
    .flatMap((line) => askedSchema.safeParse(parseJson(line)).data ?? []);
  const asked = lines.filter(({ time, scope }) => time >= since && isVisible(scope));
  const gaps = new Map<string, z.output<typeof gapSchema>>();
  for (const [place, { query, time }] of asked.entries()) {
    const next = asked[place + 1]?.query ?? "";
    if (next !== query && next.startsWith(query)) continue;
    const times = (gaps.get(query.toLowerCase())?.times ?? 0) + 1;
    gaps.set(query.toLowerCase(), { query, times, lastAsked: time });
  }
  return [...gaps.values()].sort((a, b) => b.times - a.times || b.lastAsked.localeCompare(a.lastAsked));
}

export async function eraseGaps(paths: Paths): Promise<void> {
  await Promise.all(filesOf(paths).map((file) => rm(file, { force: true })));
}
