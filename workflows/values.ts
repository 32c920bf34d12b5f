import { z } from "zod";
import { isMapping } from "../memory/public.js";

export type Values = Record<string, unknown>;

const MAX_DEPTH = 32;

/** Any JSON object that can safely be walked. */
export const valuesInput = z
  .record(z.string(), z.unknown())
  .refine((values) => depthOf(values) <= MAX_DEPTH, `nest it at most ${MAX_DEPTH} deep`);

function depthOf(values: Values): number {
  let depth = 0;
  // YAML's aliases can make a value hold itself, so each level is a set, and the count stops at the limit.
  for (let level = new Set<object>([values]); level.size > 0 && depth <= MAX_DEPTH; depth += 1) {
    const inner = [...level].flatMap((value): unknown[] => Object.values(value));
    level = new Set(inner.filter((value) => typeof value === "object" && value !== null));
  }
  return depth;
}

/** The value at a dotted path, in the first of these that has one. A number in the path is a place in a list. */
export function valueAt(path: string, ...roots: unknown[]): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return roots.map((root) => path.split(".").reduce(step, root)).find((value) => value !== undefined);
}

export interface Leaf {
  /** Its dotted path. */
  key: string;
  text: string;
}

/** Every string, number and boolean in a value, less the blank ones. */
export function leavesOf(value: unknown, key = ""): Leaf[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, key ? `${key}.${name}` : name));
  }
  const text = String(value ?? "").trim();
  return text ? [{ key, text }] : [];
}

/** A value as markdown: text as it is, and lists and mappings as nested bullets. Empty when it holds nothing. */
export function markdownOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "").trim();
  const bullets = Object.entries(value).flatMap(([name, inner]) => {
    const text = markdownOf(inner).replaceAll("\n", "\n  ");
    if (!text) return [];
    if (Array.isArray(value)) return `- ${isMapping(inner) ? text.slice(2).replaceAll("\n  - ", "\n  ") : text}`;
    return typeof inner === "object" ? `- ${name}:\n  ${text}` : `- ${name}: ${text}`;
  });
  return bullets.join("\n");
}

/** `markdownOf`, but a value that holds just one text is that text, with no label. */
export function proseOf(value: unknown): string {
  const [only, another] = leavesOf(value);
  return only && !another ? only.text : markdownOf(value);
}
