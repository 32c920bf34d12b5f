import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import {
  hasUnreadableScope,
  isFiledAsScoped,
  strayId,
  UNREADABLE_SCOPE,
  UNREADABLE_SCOPE_PROBLEM,
} from "./broken-frontmatter.js";
import { type Day, parseDate } from "./dates.js";
import { StillroomError } from "./errors.js";
import { type Fields, type Frontmatter, normalKey, readFrontmatter } from "./frontmatter.js";
import { withoutComments } from "./hidden.js";
import { LIMITS } from "./limits.js";
import { lineBreaks, outline, type Passage } from "./passages.js";
import { SCOPE_KEYS, type Scope } from "./scope.js";
import { decodeText, oneLine, shorten, withoutLoneReturns } from "./text.js";

/** What a note says about itself. Nothing here is a default: an absent value was not stated. */
export interface NoteFacts {
  id?: string;
  /** The stated one. Else the file's name or, for a note with an `id`, whose file is named by code, its first line. */
  title: string;
  isTitled: boolean;
  tier?: string;
  category?: string;
  /** fact, preference, instruction, decision, episode and so on. */
  kind?: string;
  created?: Day;
  /** The instant, where `created` gives a time of day. */
  createdAt?: string;
  /** A day, or `never`. */
  expires?: string;
  /** The instant, where `expires` gives a time of day. */
  expiresAt?: string;
  source?: string;
  ownerAgent?: string;
  /** In lower case and sorted, from frontmatter and from `#tags` in the text. */
  tags: string[];
  aliases: string[];
  scope: Scope;
  /** References to other notes: an id, a path, or a name. */
  supersedes: string[];
  promotedFrom: string[];
  /** Targets of `[[wiki links]]` and of markdown links to other notes. */
  links: string[];
  /** All of the frontmatter. */
  fields: Fields;
  /** What could not be read, each worded to follow the note's name. */
  problems: string[];
}

export interface Note extends NoteFacts {
  body: string;
  passages: Passage[];
}

/** Starts the file name of a memory that is too short to be named for its words. */
export const UNNAMED = "m";

/** A note's bytes, unless it is past the size limit. */
export async function readNoteBytes(path: string): Promise<Buffer> {
  refuseIfTooLarge((await stat(path)).size);
  return readFile(path);
}

export function refuseIfTooLarge(size: number): void {
  if (size <= LIMITS.noteBytes) return;
  throw new StillroomError("too_large", `it is larger than the limit of ${LIMITS.noteBytes} bytes; split it`);
}

export async function readNote(path: string): Promise<Note> {
  return parseNote(decodeText(await readNoteBytes(path)), path);
}

/** Reads any text as a note, and never throws. The path supplies the title and date of a note that states none. */
export function parseNote(text: string, path: string): Note {
  const frontmatter = readFrontmatter(text);
  const { fields, bodyStart, problem } = frontmatter;
  const problems = problem ? [problem] : [];
  const isScopeLost = hasUnreadableScope(text, frontmatter, scopeOf(fields)) || isFiledAsScoped(path, scopeOf(fields));
  if (isScopeLost) problems.push(UNREADABLE_SCOPE_PROBLEM);
  const body = text.slice(bodyStart);
  // Stillroom quotes agents and their users, whose `%%` is a format string's or a notebook's, and no comment.
  const shown = isWrittenByStillroom(fields) ? body : withoutComments(body);
  const { passages, title, prose } = outline(shown, lineBreaks(withoutLoneReturns(text.slice(0, bodyStart))) + 1);
  const name = basename(path).replace(/\.[a-z]+$/i, "");
  const stated = textOf(fields.title) ?? title ?? textOf(fields.name);
  const firstLine = textOf(fields.id) && shorten(oneLine(passages[0]?.text.split("\n", 1)[0] ?? ""), 80);
  const outsideCode = prose.replace(/`[^`\n]*`/g, "");

  const readDate = (key: string, value: string | undefined): { day?: Day; instant?: string } => {
    const date = value === undefined ? undefined : parseDate(value);
    if (date && "day" in date) return { day: date.day, instant: date.hasClock ? date.time.toISOString() : undefined };
    if (date && textOf(fields[key])) problems.push(`its ${key} ${date.problem}`);
    return {};
  };
  const createdKey = textOf(fields.created) ? "created" : "date";
  const created = readDate(createdKey, textOf(fields[createdKey]) ?? /^\d{4}-\d\d-\d\d/.exec(name)?.[0]);
  const neverExpires = wordOf(fields.expires) === "never";
  const expires = neverExpires ? { day: "never" } : readDate("expires", textOf(fields.expires));

  return {
    id: idOf(text, frontmatter),
    title: stated ? shorten(oneLine(stated), 200) : firstLine || name,
    isTitled: stated !== undefined,
    tier: wordOf(fields.tier),
    category: wordOf(fields.category),
    kind: wordOf(fields.kind),
    created: created.day,
    createdAt: created.instant,
    expires: expires.day,
    expiresAt: expires.instant,
    source: textOf(fields.source),
    ownerAgent: textOf(fields.owner_agent),
    tags: tagsOf(fields.tags ?? fields.tag, outsideCode),
    aliases: listOf(fields.aliases ?? fields.alias, /,/),
    scope: isScopeLost ? UNREADABLE_SCOPE : scopeOf(fields),
    supersedes: listOf(fields.supersedes),
    promotedFrom: listOf(fields.promoted_from),
    links: linksOf(outsideCode),
    fields,
    problems,
    body,
    passages,
  };
}

/** The `id` that a note states, also in frontmatter that is broken. */
export function idOf(text: string, { block, fields }: Frontmatter = readFrontmatter(text)): string | undefined {
  return block ? textOf(fields.id) : strayId(text);
}

/** A digest, a promoted note, a distilled page, or a memory from the API. */
export function isWrittenByStillroom(fields: Fields): boolean {
  return fields.transcript !== undefined || /^(?:m|d|i|edge)-[0-9a-f]{8}/.test(textOf(fields.id) ?? "");
}

/** A frontmatter value as text, if it is a scalar with something in it. */
export function textOf(value: unknown): string | undefined {
  const text = typeof value === "string" ? value.trim() : "";
  return ["", "~", "null"].includes(text) ? undefined : text;
}

export function isPinned({ fields }: Pick<NoteFacts, "fields">): boolean {
  return ["true", "yes"].includes(wordOf(fields.pinned) ?? "");
}

/** The `source` of the notes that the promote job writes. */
export const PROMOTED_SOURCE = "stillroom-promote";

export function isPromoted({ source }: Pick<NoteFacts, "source">): boolean {
  return source === PROMOTED_SOURCE;
}

/** A promoted note that a model wrote, and that names the turn which it was drawn from. */
export function isLesson(note: Pick<NoteFacts, "source" | "fields">): boolean {
  return isPromoted(note) && "turn" in note.fields;
}

function wordOf(value: unknown): string | undefined {
  return textOf(value)?.toLowerCase();
}

/** A frontmatter value as a list. Lone text is one item, or several where `separator` divides it. */
export function listOf(value: unknown, separator?: RegExp): string[] {
  // An unquoted [[link]] reads as a list inside a list.
  const items = Array.isArray(value) ? value.flat(2) : separator ? (textOf(value)?.split(separator) ?? []) : [value];
  return items.flatMap((item) => textOf(item) ?? []);
}

export function normalTag(tag: string): string {
  return tag.trim().replace(/^#/, "").normalize("NFC").toLowerCase();
}

/** Where a `#` starts a colour, a selector or a heading's name: in HTML and in wiki links. */
const MARKUP = /<(style|script)\b[^<]*<\/\1>|<[a-z!][^<>]{0,2000}>|\[\[[^[\]\n]{1,600}\]\]/gi;
const COLOUR = /^#(?=\D*\d)(?:[\da-f]{6}|[\da-f]{8})$/i;

function tagsOf(stated: unknown, prose: string): string[] {
  const marked = prose.replace(MARKUP, "<>").match(/(?<=^|\s)#\p{L}[\p{L}\p{M}\p{N}_/-]{0,80}/gu) ?? [];
  const inline = marked.filter((tag) => !COLOUR.test(tag));
  const tags = [...listOf(stated, /[,;]|\s(?=#)/), ...inline.slice(0, 200)];
  return [...new Set(tags.map(normalTag))].filter(Boolean).sort();
}

function scopeOf(fields: Fields): Scope {
  const stated = typeof fields.scope === "object" ? Object.entries(fields.scope ?? {}) : [];
  const parts = new Map<string, unknown>(stated.map(([key, value]) => [normalKey(key), value]));
  if (textOf(fields.project)) parts.set("project", fields.project);
  // Taken as written, so that a user called "null" or " " is not mistaken for no user.
  const given = SCOPE_KEYS.map((key) => [key, parts.get(key)]);
  return Object.fromEntries(given.filter(([, value]) => typeof value === "string" && value !== ""));
}

/** The notes that a piece of markdown links to. */
export function linksOf(text: string): string[] {
  const links = text.matchAll(/\[\[([^[\]|#\n]{1,300})[^[\]\n]{0,300}\]\]|\]\(<?([^()<>:#\n]{1,500}\.md)[#>)]/gi);
  const targets = [...links].map(([, wiki, file]) => wiki?.trim() ?? unescapeUrl(file ?? ""));
  return [...new Set(targets)].slice(0, 2000);
}
