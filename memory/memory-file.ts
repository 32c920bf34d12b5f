import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { filesOf } from "../notes/collections.js";
import { StillroomError } from "../notes/errors.js";
import type { Fields } from "../notes/frontmatter.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { LIMITS } from "../notes/limits.js";
import { UNNAMED } from "../notes/note.js";
import type { Scope } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { oneLine, shorten, slugify } from "../notes/text.js";
import { folderOf } from "../store/edit.js";
import { keyInput, timeInput } from "./inputs.js";
import { MAX_TEXT_CHARS } from "./memory.js";
import type { Screen } from "./screen.js";

/** Well inside what a note's frontmatter may hold, even when indented as YAML. */
const METADATA = { chars: 16_000, depth: 8 };
const NAME_CHARS = 48;

export const textInput = z.string().max(MAX_TEXT_CHARS).trim().min(1, "give some text to remember");
export const memoryTierInput = z.enum(["session", "working"]);

/** What a caller may say about a memory, when making it or later. */
export const detailsInput = z.object({
  title: z.string().max(200).optional().describe("A short name, which search counts more than the text."),
  kind: keyInput.optional().describe("fact (the default), preference, instruction, decision, episode, or any word."),
  tags: z.array(z.string().max(128)).max(64).optional().describe("Labels to filter by. Search reads them too."),
  entities: z.array(z.string().max(128)).max(64).optional().describe("Names of what it is about, for the graph."),
  importance: z.number().min(0).max(1).optional().describe("Moves its rank a little. 0.5 is neutral."),
  confidence: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe("How sure you are, from 0 to 1. It is stored, and has no part in ranking."),
  pinned: z.boolean().optional().describe("A pinned memory leads every context of its project."),
  metadata: z
    .record(z.string(), z.unknown())
    .refine((value) => isShallow(value, METADATA.depth), {
      error: `nest it at most ${METADATA.depth} deep`,
      abort: true,
    })
    .refine((value) => JSON.stringify(value).length <= METADATA.chars, `keep it within ${METADATA.chars} characters`)
    .optional()
    .describe("Any JSON. Top-level strings, numbers and booleans can be filtered on."),
  source: keyInput
    .refine((name) => !/^\s*stillroom-(?:promote|distil)/.test(name), "that is a job's name")
    .optional()
    .describe("Where it came from, in your own word."),
  expires: z
    .union([z.literal("never"), timeInput], "give a day such as 2030-01-31, a time, or `never`")
    .optional()
    .describe("A time, a day (to its end) or `never`."),
  expiresUnusedDays: z
    .number()
    .min(0)
    .max(36_500)
    .optional()
    .describe("It expires after this long without use, upward feedback or an edit. 0 turns that off."),
});

export type Details = z.output<typeof detailsInput>;

/** The frontmatter for the details that were given, with no secrets in it. */
export function fieldsOf(details: Details, screen: Screen): Fields {
  const { title, kind, tags, importance, confidence, pinned, metadata, source, expires, expiresUnusedDays } = details;
  const line = (text: string): string => oneLine(screen.text(text));
  const fields = {
    title: title && line(title),
    kind: kind && line(kind),
    tags: tags?.map(line).filter(Boolean),
    entities: details.entities?.map(line).filter(Boolean),
    source: source && line(source),
    importance,
    confidence,
    pinned,
    expires,
    expires_unused_days: expiresUnusedDays,
    metadata: metadata && screen.metadata(metadata),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Statements lie among the working notes, and raw events among the digests, a folder for each month. */
export function folderFor({ paths }: Settings, scope: Scope, tier: "session" | "working", created: string): string {
  return tier === "session"
    ? join(paths.digests, "events", ...folderOf(scope), created.slice(0, 7))
    : join(paths.notes, "remembered", ...folderOf(scope));
}

/**
 * The start of these words, to name a memory's file. A name stays in the journal and the manifests after a purge, so it
 * is empty if it would give away half of the text or more.
 */
export function nameFor(words: string, text: string): string {
  const name = slugify(shorten(oneLine(words.slice(0, 200)), NAME_CHARS), NAME_CHARS);
  const said = slugify(text.slice(0, 1000), 1000);
  const givenAway = name.split("-").filter((word) => said.includes(word));
  return givenAway.join("-").length * 2 >= said.length ? "" : name;
}

/** A free path in the folder, made of a name from `nameFor` and the end of the id. */
export function freePath({ collections }: Settings, folder: string, name: string, id: string): string {
  const stem = slugify(name, NAME_CHARS) || UNNAMED;
  const [short, long] = [id.slice(-6), id].map((end) => join(folder, `${stem}-${slugify(end)}.md`));
  const path = (short && !existsSync(short) ? short : long) ?? "";
  if (filesOf(collections, path).length > 0) return path;
  const message = "Settings leave the folder for memories out of every collection. Check `pattern` and `ignore`.";
  throw new StillroomError("invalid_settings", message);
}

/** Past the limit, frontmatter is read as text, and the note would lose its scope. */
export function refuseLongFrontmatter(text: string): void {
  if (text.length < LIMITS.frontmatterChars || !text.startsWith("---") || readFrontmatter(text).block) return;
  throw new StillroomError("too_large", "The memory's metadata and tags are too large.", { field: "metadata" });
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}
