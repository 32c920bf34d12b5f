import { createRequire } from "node:module";
import type grayMatter from "gray-matter";
import { parse } from "yaml";
import { messageOf } from "./errors.js";
import { LIMITS } from "./limits.js";
import { withoutLoneReturns } from "./text.js";

/** Keys are in lower case. Every scalar is the text that was typed, except under `metadata`, which keeps its types. */
export type Fields = Record<string, unknown>;

export interface Frontmatter {
  fields: Fields;
  /** Where the YAML between the fences starts and ends in the text. Absent when the note has no frontmatter. */
  block?: { start: number; end: number };
  bodyStart: number;
  /** Set when the block is not sound YAML. `fields` then holds what could be read. */
  problem?: string;
}

const OPENING = /^\uFEFF?\s{0,100}?(?<=^|[\r\n\uFEFF])---[ \t]*(?:\r\n?|\n)/;
const CLOSING = /(?<=^|\n)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
/** Also a key with no plain space after its colon, which YAML refuses. An address is no key. */
const ENTRY = /^["']?([\p{L}_][\p{L}\p{N}_ .-]{0,80}?)["']?[ \t]*:(?!\/\/)[ \t\u00A0]*/mu;

const require = createRequire(import.meta.url);

/** Never throws, and never runs anything that a note holds. */
export function readFrontmatter(text: string): Frontmatter {
  const none: Frontmatter = { fields: {}, bodyStart: 0 };
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return none;
  const head = withoutLoneReturns(text.slice(start, start + LIMITS.frontmatterChars));
  const closing = CLOSING.exec(head);
  const yaml = head.slice(0, closing?.index);
  // Prose between two rules is body.
  if (!ENTRY.test(yaml) && !/^(?:[ \t]*\r?\n)*$|^\s*\{/.test(yaml)) return none;
  if (!closing) {
    const problem = `its frontmatter has no closing --- within ${LIMITS.frontmatterChars} characters, so it is read as text`;
    return { ...none, problem };
  }
  const place = { block: { start, end: start + closing.index }, bodyStart: start + closing.index + closing[0].length };
  try {
    return { ...place, fields: parseFields(yaml) };
  } catch (error) {
    const reason = messageOf(error).replace(/:?\n.*/s, "");
    return { ...place, fields: salvage(yaml), problem: `its frontmatter is not valid YAML (${reason})` };
  }
}

function parseFields(yaml: string): Fields {
  const fields = parseYaml(yaml, "failsafe");
  if (typeof fields.metadata === "object") fields.metadata = parseYaml(yaml, "core").metadata;
  // An alias may point at its own ancestor, which no index could store.
  if (yaml.includes("*")) JSON.stringify(fields);
  return fields;
}

function parseYaml(yaml: string, schema: "failsafe" | "core"): Fields {
  // Loaded at first use, since most commands read no note.
  const matter: typeof grayMatter = require("gray-matter");
  const { data } = matter(`---\n${yaml.replaceAll("\r\n", "\n")}\n---\n`, {
    engines: {
      yaml: (source) => parse(source, { schema, maxAliasCount: LIMITS.yamlAliases, logLevel: "error" }) ?? {},
      // gray-matter would otherwise evaluate a block that names JavaScript as its language.
      javascript: () => {
        throw new Error("frontmatter is never run as code");
      },
    },
  });
  if (typeof data !== "object" || Array.isArray(data)) throw new Error("it is not a list of keys and values");
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [normalKey(key), value]));
}

/** `Owner-Agent`, `ownerAgent` and `owner_agent` are one key. */
export function normalKey(key: string): string {
  return key.replace(/(?<=[a-z])(?=[A-Z][a-z])|[- ]/g, "_").toLowerCase();
}

/** Reads each top-level entry alone. One that is still not YAML keeps its first line as plain text. */
function salvage(yaml: string): Fields {
  const entries = yaml.split(/^(?=[\p{L}_"'])/mu).slice(0, 200);
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [head, key] = ENTRY.exec(entry) ?? [];
      if (!head || !key) return [];
      try {
        return Object.entries(parseFields(entry));
      } catch {
        return [[normalKey(key), entry.slice(head.length).split("\n", 1)[0]?.trim()]];
      }
    }),
  );
}
