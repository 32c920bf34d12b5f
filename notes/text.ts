import { createHash } from "node:crypto";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or UTF-16 by its BOM. The BOM is dropped and stray bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The first `maxChars` UTF-16 units, less one where the cut would split a character. */
export function sliceWhole(text: string, maxChars: number): string {
  return text.slice(0, Math.max(0, maxChars)).replace(/[\uD800-\uDBFF]$/, "");
}

/** At most `maxChars` long. A cut falls between words where it can, and is marked. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const head = sliceWhole(text, maxChars - 1);
  const space = head.lastIndexOf(" ");
  return `${(space > maxChars / 2 ? head.slice(0, space) : head).trimEnd()}…`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** A name that is safe as one path segment, in any script. Empty when the text has no letter or digit. */
export function slugify(text: string, maxChars = 60): string {
  const words = text
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return sliceWhole(words?.join("-") ?? "", maxChars).replace(/-$/, "");
}

/** Names a line in the journal without repeating its text. */
export function fingerprint(line: string): string {
  return sha256(oneLine(line)).slice(0, 16);
}
