import { readFileSync } from "node:fs";
import { codeOf } from "./errors.js";

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An object of keys and values, and not a list. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The records of a small log that Stillroom appends to. A line that a crash cut short is passed over. */
export function readJsonLines<Line>(path: string): Line[] {
  try {
    return readFileSync(path, "utf8").split("\n").map(parseJson).filter(isMapping) as Line[];
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}
