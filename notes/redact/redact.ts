import type { Settings } from "../settings/load.js";
import { scanByLook } from "./guesses.js";
import { scanByPrefix } from "./prefixes.js";
import { type Secret, scanByRules } from "./rules.js";
import { loadSecretlint } from "./secretlint.js";
import { looksMadeUp, MASK } from "./values.js";

export interface Redacted {
  text: string;
  /** The kind of each secret that was masked, in order. */
  kinds: string[];
}

/** The owner's own patterns and exceptions: `settings.redact`. */
type Options = Settings["redact"];

/** With `isId`, the text is a caller's own id or name, which may well be random: its look alone does not mask it. */
export type Redactor = (text: string, about?: { isId?: boolean }) => Redacted;

/** Replaces each secret with `[redacted:KIND]`. Redact before shortening: a cut secret may no longer be recognised. */
export async function redact(text: string, options?: Options): Promise<Redacted> {
  return (await loadRedactor(options))(text);
}

/**
 * `redact` for the many texts of one conversation. A value that it has masked once it masks wherever it comes again,
 * also where nothing around it says what it is.
 */
export async function loadRedactor(options?: Options): Promise<Redactor> {
  const scan = await loadScanner(options);
  const known = new Map<string, Secret>();

  function maskOnce(text: string, isId: boolean): Redacted {
    const found = scan(text, isId);
    for (const find of found) {
      const value = text.slice(find.start, Math.min(find.end, find.start + 200));
      if (known.size < MAX_KNOWN && value.length >= 8 && looksMadeUp(value)) known.set(value, find);
    }
    const again = [...known].flatMap(([value, { kind, isGuess }]) =>
      isId && isGuess ? [] : occurrences(text, value, kind),
    );
    const secrets = merged([...found, ...again]);
    const masked = secrets.map(
      ({ kind, start }, n) => `${text.slice(secrets[n - 1]?.end ?? 0, start)}[redacted:${kind}]`,
    );
    return { text: masked.join("") + text.slice(secrets.at(-1)?.end), kinds: secrets.map(({ kind }) => kind) };
  }

  // A mask changes what stands next to what. Going on until nothing is found makes a second redaction change nothing.
  return (text, { isId = false } = {}) => {
    let result: Redacted = { text, kinds: [] };
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const next = maskOnce(result.text, isId);
      if (next.kinds.length === 0) break;
      result = { text: next.text, kinds: [...result.kinds, ...next.kinds] };
    }
    return result;
  };
}

/** The second pass nearly always finds nothing. The limit keeps the time in proportion to the text. */
const MAX_PASSES = 5;

/** Each costs one more search of every text. */
const MAX_KNOWN = 100;

function occurrences(text: string, value: string, kind: string): Secret[] {
  const found: Secret[] = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    found.push({ kind, start, end: start + value.length });
  }
  return found;
}

/** Where a text holds secrets, by line from 1 and kind. The result never quotes one, so it is safe to print. */
export async function findSecrets(text: string, options?: Options): Promise<{ line: number; kind: string }[]> {
  let line = 1;
  let counted = 0;
  return (await loadScanner(options))(text).map(({ kind, start }) => {
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    return { line, kind };
  });
}

async function loadScanner(
  { patterns, allow }: Options = { patterns: [], allow: [] },
): Promise<(text: string, isId?: boolean) => Secret[]> {
  const secretlint = await loadSecretlint();
  const custom = patterns.map((source) => new RegExp(source, "g"));
  return (text, isId) => {
    const matches = custom.flatMap((pattern) => [...text.matchAll(pattern)]).filter(([value]) => value !== "");
    const owners = matches.map(({ 0: value, index }) => ({ kind: "custom", start: index, end: index + value.length }));
    const guesses = isId ? [] : scanByLook(text).map((secret) => ({ ...secret, isGuess: true }));
    const found: Secret[] = [...scanByPrefix(text), ...scanByRules(text), ...secretlint(text), ...owners, ...guesses];
    return merged(
      found.filter(
        (secret) =>
          !(isId && secret.isGuess) && !allow.includes(text.slice(secret.start, secret.end)) && !isInMask(text, secret),
      ),
    );
  };
}

function isInMask(text: string, { start, end }: Secret): boolean {
  const from = Math.max(0, start - 40);
  const masks = [...text.slice(from, start + 40).matchAll(MASK)];
  return masks.some(({ 0: mask, index }) => from + index <= start && end <= from + index + mask.length);
}

/** In order, with overlapping finds joined under the first one's kind. */
function merged(secrets: Secret[]): Secret[] {
  const joined: Secret[] = [];
  for (const secret of secrets.sort((one, other) => one.start - other.start)) {
    const last = joined.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else joined.push(secret);
  }
  return joined;
}
