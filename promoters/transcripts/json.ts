import { parseDate } from "../../notes/dates.js";
import { isMapping, parseJson } from "../../notes/json.js";

// No agent promises a format, so a field of the wrong type reads as empty and never fails the record.

export type Json = Record<string, unknown>;

export function objectOf(value: unknown): Json {
  return isMapping(value) ? value : {};
}

/** An object, also one that is given as JSON inside a string. */
export function unpacked(value: unknown): Json {
  return objectOf(typeof value === "string" ? parseJson(value) : value);
}

export function stringOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function objectsOf(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(objectOf) : [];
}

/** A message's content as blocks. A plain string is one block of text. */
export function blocksOf(content: unknown): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : objectsOf(content);
}

/** The text of each block that has any, reasoning aside. */
export function textsOf(content: unknown): string[] {
  return blocksOf(content).flatMap(({ type, text }) =>
    /think|reason/.test(stringOf(type)) ? [] : stringOf(text) || [],
  );
}

/** A date in any common spelling, or seconds or milliseconds since 1970. */
export function timeOf(value: unknown): Date | undefined {
  let time: Date | undefined;
  if (typeof value === "number") time = new Date(value < 1e11 ? value * 1000 : value);
  else if (/^\d{4}-\d\d-\d\dT/.test(stringOf(value))) time = new Date(stringOf(value));
  else if (typeof value === "string") {
    const date = parseDate(value);
    time = "time" in date ? date.time : undefined;
  }
  return time && time.getFullYear() > 1970 && time.getFullYear() < 9000 ? time : undefined;
}
