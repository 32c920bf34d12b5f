import type { Format, Place } from "../edit/format.js";

/** One thing that Stillroom puts in an agent's settings. */
export interface Entry {
  label: string;
  /** The container that it goes in. */
  within: Place;
  /** What it runs, as a line for a shell, or the address that it posts to. */
  target: string;
  /** It only supports another entry, and its target is a description. */
  runsNothing?: boolean;
  /** What to add to a document that lacks it. Nothing where the user has an entry of their own in its place. */
  addition(data: unknown): { place: Place; value: unknown } | undefined;
  /** The entry as any installation of Stillroom wrote it. One that is not current is replaced. */
  find(data: unknown): { place: Place; target: string; isCurrent: boolean } | undefined;
}

export interface SettingsFile {
  path: string;
  format: Format;
  entries: Entry[];
  /** What the agent wants in a new file besides the entries. */
  blank?: string;
  /** It holds nothing of the user's, and so goes with its entries. */
  isOwn?: boolean;
}

export const OUR_COMMAND = /[/\\]dist[/\\]services[/\\]cli[/\\]main\.js['"]? (?:mcp|hook)\b/;
