/** Keys and list indexes, from the top of a document down. */
export type Place = readonly (string | number)[];

/**
 * Edits one kind of settings file by splicing its text, so that every other byte stays. `remove` undoes `add`.
 * An empty text is an empty document.
 */
export interface Format {
  /** Throws if the text is not valid. */
  parse(text: string): unknown;
  /** Adds a value where there is none, with whatever is missing above it. A list grows at its end. */
  add(text: string, place: Place, value: unknown): string;
  remove(text: string, place: Place): string;
  /** How an empty container is written, where `add` cannot keep that and `respell` can bring it back. */
  spelling?(text: string, place: Place): string | undefined;
  respell?(text: string, place: Place, spelling: string): string;
}

export function valueAt(data: unknown, place: Place): unknown {
  const child = (value: unknown, key: string | number): unknown =>
    typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  return place.reduce(child, data);
}

/** A value inside the containers that its place implies. */
export function nested(place: Place, value: unknown): unknown {
  return place.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

export const eolOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

export const splice = (text: string, from: number, to: number, piece = ""): string =>
  text.slice(0, from) + piece + text.slice(to);

export const lineStart = (text: string, at: number): number =>
  Math.max(text.slice(0, at).lastIndexOf("\n") + 1, text.startsWith("\uFEFF") ? 1 : 0);

/** Where the next line starts, or the end of the text. */
export const lineEnd = (text: string, at: number): number => text.indexOf("\n", at) + 1 || text.length;

/** Puts in whole lines, at the start of a line or the end of the text. A last line with no line break stays so. */
export function insertLines(text: string, at: number, lines: readonly string[]): string {
  const eol = eolOf(text);
  const isOpen = at === text.length && lineStart(text, at) < at;
  return splice(text, at, at, isOpen ? eol + lines.join(eol) : lines.join(eol) + eol);
}

/** Undoes `insertLines`. */
export function removeLines(text: string, from: number, to: number): string {
  const isOpen = to === text.length && !text.endsWith("\n");
  return isOpen ? text.slice(0, from).replace(/\r?\n$/, "") : splice(text, from, to);
}
