import { type Secret, scanByRules } from "./rules.js";
import { loadSecretlint } from "./secretlint.js";

export interface Redacted {
  text: string;
  /** The kind of each secret that was masked, in order. */
  kinds: string[];
}

export type Redactor = (text: string) => Redacted;

/** Replaces each secret with `[redacted:KIND]`. Redact before shortening: a cut secret may no longer be recognised. */
export async function redact(text: string): Promise<Redacted> {
  return (await loadRedactor())(text);
}

/** `redact` for callers with many texts, which then need not wait for each. */
export async function loadRedactor(): Promise<Redactor> {
  const scan = await loadScanner();
  return (text) => {
    const secrets = scan(text);
    const masked = secrets.map(
      ({ kind, start }, n) => `${text.slice(secrets[n - 1]?.end ?? 0, start)}[redacted:${kind}]`,
    );
    return { text: masked.join("") + text.slice(secrets.at(-1)?.end), kinds: secrets.map(({ kind }) => kind) };
  };
}

/** Where a text holds secrets, by line from 1 and kind. The result never quotes one, so it is safe to print. */
export async function findSecrets(text: string): Promise<{ line: number; kind: string }[]> {
  let line = 1;
  let counted = 0;
  return (await loadScanner())(text).map(({ kind, start }) => {
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    return { line, kind };
  });
}

async function loadScanner(): Promise<(text: string) => Secret[]> {
  const secretlint = await loadSecretlint();
  return (text) => merged([...scanByRules(text), ...secretlint(text)]);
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
