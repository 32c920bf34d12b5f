import { StillroomError } from "../notes/errors.js";
import { PASSWORD } from "../notes/redact/labels.js";
import { loadRedactor } from "../notes/redact/redact.js";
import { SCOPE_KEYS, type Scope } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";

/** Takes the secrets out of one request's fields. */
export interface Screen {
  /** A field that is only an id, such as a tag or a value in metadata, is not masked for looking random. */
  text(text: string): string;
  /** For what a memory says, which is never an id. */
  statement(text: string): string;
  /** For a name that is compared exactly: two that differ still differ afterwards. */
  key(key: string): string;
  metadata(metadata: Record<string, unknown>): Record<string, unknown>;
  /** A scope cannot be masked, since that would make it another. One that holds a secret is refused. */
  check(scope: Scope): void;
  /** The kind of each secret that it has masked. */
  kinds: Set<string>;
}

/** Programs' own ids are often random, and they look memories up by them. */
const ID = /^[\w.:|@/+=-]+$/;
const NAMES_SECRET = new RegExp(`${PASSWORD}|secret|credential`, "i");

export async function openScreen(settings: Settings): Promise<Screen> {
  const redact = await loadRedactor(settings.redact);
  const kinds = new Set<string>();
  function mask(given: string, isId: boolean): string {
    const redacted = redact(given.replace(/\r\n?|[\u2028\u2029]/g, "\n").replace(/\p{Cs}|\0/gu, "\uFFFD"), { isId });
    for (const kind of redacted.kinds) kinds.add(kind);
    return redacted.text;
  }
  const text = (given: string): string => mask(given, ID.test(given));
  const statement = (given: string): string => mask(given, false);
  function value(given: unknown, name: string): unknown {
    if (Array.isArray(given)) return given.map((item) => value(item, name));
    if (typeof given === "object" && given !== null) return metadata({ ...given });
    if (typeof given === "number") return maskByName(name, String(given)) ?? given;
    if (typeof given !== "string") return given;
    const masked = text(given);
    return masked.includes("[redacted:") ? masked : (maskByName(name, masked) ?? masked);
  }
  /** Often only its name says that a value is a secret. */
  function maskByName(name: string, given: string): string | undefined {
    const [kind] = redact(JSON.stringify({ [name]: given }), { isId: !NAMES_SECRET.test(name) }).kinds;
    if (kind) kinds.add(kind);
    return kind && `[redacted:${kind}]`;
  }
  function key(given: string): string {
    const masked = mask(given, true);
    return masked.includes("[redacted:") && masked !== given ? `${masked}-${sha256(given).slice(0, 12)}` : masked;
  }
  function metadata(given: Record<string, unknown>): Record<string, unknown> {
    return Object.fromEntries(Object.entries(given).map(([name, item]) => [key(name), value(item, key(name))]));
  }
  function check(scope: Scope): void {
    const field = SCOPE_KEYS.find(
      (part) => scope[part] !== undefined && redact(scope[part], { isId: true }).kinds.length > 0,
    );
    if (field) throw new StillroomError("invalid_input", `${field}: it looks like a secret. Use a name.`, { field });
  }
  return { text, statement, key, metadata, check, kinds };
}
