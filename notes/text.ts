import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { codeOf, StillroomError } from "./errors.js";

const NOT_UTF8 = "it has bytes that are not UTF-8 text; save it as UTF-8";

/** UTF-8, or UTF-16 by its BOM. The BOM is dropped and stray bytes become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Worded to follow the name of a file that lost characters in decoding. Undefined for a sound one. */
export function encodingProblem(bytes: Uint8Array, decoded: string): string | undefined {
  const isGarbled = decoded.includes("\0") || (decoded.includes("\uFFFD") && !isUtf8(bytes));
  return isGarbled ? NOT_UTF8 : undefined;
}

/** For text that will be stored or obeyed, where a lost character would be lost for good. */
export function decodeOrRefuse(bytes: Uint8Array, name: string): string {
  const text = decodeText(bytes);
  const problem = encodingProblem(bytes, text);
  if (problem) throw new StillroomError("invalid_input", `Cannot read ${name}: ${problem}.`);
  return text;
}

/** `decodeOrRefuse` for a file that is too large to hold. It refuses when it comes to the fault. */
export async function* decodeStreamOrRefuse(chunks: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of chunks) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8", { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
    yield decoder?.decode() ?? "";
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw new StillroomError("invalid_input", `Cannot read ${name}: ${NOT_UTF8}.`);
  }
}

/** A stream's bytes. It is left as soon as it passes the limit. */
export async function readAtMost(stream: AsyncIterable<Uint8Array> | [], limit: number, name: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) throw new StillroomError("too_large", `${name} is over ${limit} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A carriage return that ends a line by itself becomes a line feed. Every offset stays as it was. */
export function withoutLoneReturns(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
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

/** Letters and digits alone, in lower case, so that quotes, spacing and markdown make no difference. */
export function squashed(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

export function escapedForRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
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
