import { KEY_HINT, PASSWORD_HINT } from "./labels.js";
import { type Look, lookOf } from "./looks.js";
import type { Secret } from "./rules.js";
import { scrambledIn } from "./scrambled.js";
import { scanTables } from "./tables.js";
import { type Token, tokensOf } from "./tokens.js";
import { MASK } from "./values.js";

/** How far a hint reaches, in characters. */
const REACH = { before: 100, after: 40, hash: 40 };

/** A note's own frontmatter is full of ids, and what callers put there was screened field by field. */
const FRONTMATTER = /^---\r?\n(?=(?:.+\r?\n){0,40}?(?:id|tier): )(?:.*\r?\n){1,400}?---\r?\n/;
/** The name just before a value, or the start of what it is part of, says that it is public. */
const SAID_TO_BE_PUBLIC =
  /(?:(?:\b|_)(?:[iI][dD]s?|uu?id|sha\d*|SHA\d*|hash|checksum|digest|etag|commit|nonce|fingerprint|integrity|slug|project_key|public[ _]?key)|[a-z](?:Id|ID|Hash|Sum))[\\"'`*]{0,3}(?: is|[:=])? ?[\\"'`*]{0,3}$|(?:base64,|ssh-\w{3,7} |nistp\d+ |h1:)$/;
const VARIABLE = /[A-Z]{3}=["']?$/;
const ABOUT_HASHES = /commit|hash|sha\b|sha\d|checksum|digest|session|rev\b|revision|ref\b|head\b|base\b|\bid\b/i;
/** The letters with which programs take a password, and a user's name in front of one. */
const PASSWORD_PLACE = /(?:\s[-/](?:[pPwakN]|pw)[ =:]?["']?(?:\w+:)?|(?:-u|-U) ?["']?)$/;

/** Secrets that no rule names, known by how they look and by the words near them. */
export function scanByLook(given: string): Secret[] {
  // A mask's own words are no hint, or each pass would find more.
  const blank = (part: string): string => " ".repeat(part.length);
  const text = given.replace(FRONTMATTER, blank).replace(MASK, blank);
  const found = scanTables(given);
  for (const token of tokensOf(text)) {
    const look = lookOf(token.text);
    if (!look || !isSecret(text, token, look)) continue;
    const kind = look === "random" ? "random-string" : look === "hash" ? "credential" : "password";
    found.push({ kind, ...withinQuotes(text, token) });
  }
  for (const token of scrambledIn(text)) {
    const { start, end, isSure } = token;
    if (isSecret(text, token, isSure ? "password" : "generated")) found.push({ kind: "password", start, end });
  }
  return found;
}

function isSecret(text: string, { text: value, start, end, isInAddress }: Token, look: Look): boolean {
  const before = lastLines(text.slice(Math.max(0, start - REACH.before), start));
  const after = text.slice(end, end + REACH.after).split("\n", 1)[0] ?? "";
  if (SAID_TO_BE_PUBLIC.test(before.slice(-30))) return false;
  if (look === "hash") return isSecretHash(value, before.slice(-REACH.hash));
  if (isInAddress) return look !== "chosen" && [KEY_HINT, PASSWORD_HINT].some((hint) => hint.test(before.slice(-20)));
  if (look === "random" || look === "password") return true;
  // A message of one odd word is usually the answer to "what is the password?".
  const isAlone = end - start >= text.length - 2 && /^[^/_]*\d[^/_]*$/.test(text);
  const around = `${before}\n${after}`;
  if (isAlone || PASSWORD_PLACE.test(before) || value.startsWith("-p") || PASSWORD_HINT.test(around)) return true;
  // A name's password often follows it, as in `ada / …` and `"ada", "…"`.
  if (/\w \/ $|\w["'], ["']$/.test(before) && /^[^\s/.:-]+(?:-\d+)?$/.test(value)) return true;
  return look === "generated" ? KEY_HINT.test(around) : KEY_HINT.test(before.slice(-REACH.hash));
}

function isSecretHash(value: string, before: string): boolean {
  if (ABOUT_HASHES.test(before)) return false;
  // UUIDs name accounts and logins far more often than they open them.
  const hints = value.includes("-") ? [KEY_HINT, /secret/i] : [KEY_HINT, PASSWORD_HINT, VARIABLE];
  return hints.some((hint) => hint.test(before));
}

/** A hint holds for its own line and the next two. */
function lastLines(text: string): string {
  return text.split("\n").slice(-3).join("\n");
}

/** A quoted password may hold characters that end a token, and all of it must go. */
function withinQuotes(text: string, { start, end }: Token): { start: number; end: number } {
  const [, quote, head = ""] = /(["'`])([^\s"'`=:]{0,20})$/.exec(text.slice(Math.max(0, start - 21), start)) ?? [];
  const [, tail = "", closing] = /^([^\s"'`]{0,40}?)\\?(["'`])/.exec(text.slice(end, end + 42)) ?? [];
  return quote && quote === closing ? { start: start - head.length, end: end + tail.length } : { start, end };
}
