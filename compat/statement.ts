import { type Memory, statementOf } from "../memory/public.js";

/** What a memory says. A promoted note's heading, quotations and links to files mean nothing to another system's client. */
export function saidIn({ source, text }: Pick<Memory, "source" | "text">): string {
  return source === "stillroom-promote" ? statementOf(text) : text;
}
