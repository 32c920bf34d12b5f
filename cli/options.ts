import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";

/** For an option that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("Give a whole number.");
  return Number(value);
}

/** A note as typed: a path may be given from the working folder. */
export function referenceOf(note: string): string {
  return /^\.\.?\//.test(note) || (note.includes(".") && existsSync(note)) ? resolve(note) : note;
}
