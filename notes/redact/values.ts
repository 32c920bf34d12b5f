// Whether a value that stands where a secret might is one.
import { PASSWORD } from "./labels.js";

export const MASK = /\[redacted:[\w-]+\]/g;

/** A variable, a template, a mask or a stand-in: it names a secret without being one. */
const STAND_IN =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+(?![\w!@#%^&*])|\{\{|%\w+%|%[s(]|<[^>]*>|\[redacted|\{\w*\}|[*x•._…-]+$|(?:your|my|example|some)[_ -]\D*$|(?:process\.env|os\.environ|env)\b)/i;
const CODE =
  /^&?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[([<]|^&?[a-z]+\.[A-Z][A-Za-z]+\{|^[a-z_]+(?:\.[A-Za-z_]+)+\W*$|^(?:~|\.{0,2})\/[a-z._/-]+$/;

/** Reads like a call, but is a word and then random characters in brackets. */
const BRACKETED = /^[A-Z][a-z]+[([<](?=[a-z\d]*[a-z]\d)[a-z\d]{5,}[)\]>][^\s;,.]*$/;
const PASSWORD_LABEL = new RegExp(`^(?:${PASSWORD}|secret)`, "i");

export const isReal = (value: string): boolean => !STAND_IN.test(value);

/** Unlike a word, a number or a name in code: letters with digits or symbols, or many changes of case. */
export function looksMadeUp(value: string): boolean {
  const core = value.replace(/(?:[.,;:!?)\]}]|\*\*){1,5}$/, "");
  const changesOfCase = core.match(/[a-z][A-Z]/g)?.length ?? 0;
  const isMixed = /\p{L}/u.test(core) && /[\d!@#$%^&*+=]/.test(core);
  return core.length >= 6 && (isMixed || changesOfCase > Math.max(2, core.length / 6));
}

/** `DB_PASSWORD=swordfish` is a secret, `token: string` and `password = read()` are not. */
export function isAssignedSecret(value: string, match: RegExpMatchArray): boolean {
  const [, name = "", separator = ""] = match;
  const isBare = match.at(-1) !== undefined;
  // An environment variable's value is no call, whatever brackets it holds.
  const isVariable = separator === "=" && name === name.toUpperCase() && /\d/.test(value);
  const isCode = isBare && !isVariable && CODE.test(value) && !BRACKETED.test(value);
  if (!isReal(value) || isCode || /^(?:true|false|null|none|undefined)\b/i.test(value)) {
    return false;
  }
  const { input = "", index = 0 } = match;
  const [before, after] = [input.slice(Math.max(0, index - 40), index), input.slice(index + match[0].length)[0]];
  if (/^pin$/i.test(name)) return /^\d{4,8}\W?$/.test(value);
  // `DB_PW` and `smtpPass` are passwords, where `PWD`, `bypass` and a test's `PASS:` are not.
  const isShort = /^p(?:ass|wd?|swd?)$/i.test(name);
  const endsName = /[_.]$/.test(before) || (/^P[a-z]/.test(name) && /[a-z]$/.test(before));
  const startsLine = /(?:^|\n) *$/.test(before);
  const isWholeName = !isBare && value.length >= 6 && /^p(?:ass|w)$/i.test(name) && !/[A-Za-z]$/.test(before);
  const isPassword = isShort
    ? endsName ||
      isWholeName ||
      (startsLine && /^(?:[Pp]ass|pw|PW)$/.test(name)) ||
      (name === "PASS" && separator === "=")
    : PASSWORD_LABEL.test(name);
  if (name === "PASS" && !isPassword) return false;
  if (!isPassword) return !/\s/.test(value) && (looksMadeUp(value) || /^[A-Za-z]{20,}$/.test(value));
  const fillsLine = startsLine && /^\s*$/.test(after ?? "") && after !== " " && !/[,;.?]$/.test(value);
  const isSetting = separator === "=" || /[_-]$/.test(before) || fillsLine;
  if (!isBare) return value.length >= 4;
  if (/^(?:str|string|pass(?:word)?|secret)\W*$/i.test(value)) return false;
  return looksMadeUp(value) || (value.length >= 4 && isSetting) || /^\d{4,}|^\w+(?:-\w+){2}/.test(value);
}

/** Long, with both cases and digits in short runs, as random base64 is and as hashes, UUIDs, paths and names are not. */
export function isRandom(value: string): boolean {
  if (value.length > 512 || /^sha\d+-/.test(value) || !/\d/.test(value)) return false;
  const runs = value.match(/[A-Z][a-z]{2,}|[a-z]+|[A-Z]+|\d+/g) ?? [];
  const inWords = runs.filter((run) => /[a-z]{3}/.test(run) && /[aeiouy]/i.test(run)).join("").length;
  const changesOfCase = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return changesOfCase >= 2 && runs.length >= value.length * 0.38 && inWords < value.length * 0.55;
}

/** In a sentence, the word after "password" is seldom one: it may be `SHA-256`, `12-character` or an address. */
export function isSpokenSecret(value: string, match: RegExpMatchArray): boolean {
  const isTerm = /^[A-Za-z]+-\d{1,4}\W?$|^\d+-[a-z]+\W?$|^[a-z]+:\/\/|^[A-Z]+\d{1,4}\W?$/.test(value);
  const isQuoted = match.at(-1) === undefined;
  const isStated = /^pass.* (?:is|was):? /i.test(match[0]) && (isQuoted || /^\w+(?:-\w+){3}/.test(value));
  if (/^pin/i.test(match[0])) return / is /.test(match[0]) && /^\d{4,8}\W?$/.test(value);
  const isNumber = /^pass.* is /i.test(match[0]) && /^\d{4,}\W?$/.test(value);
  return (
    isReal(value) && (isStated || isNumber || (value.length >= 7 && looksMadeUp(value) && !CODE.test(value) && !isTerm))
  );
}

/** `app:pw7x9k@db` has a password in it, and `mailto:ada@host`, `image:v1.2@sha256` and `actions/cache@main` have none. */
export function isAddressPassword(value: string, match: RegExpMatchArray): boolean {
  const { input = "", index = 0 } = match;
  const host = input.slice(index + match[0].length, index + match[0].length + 10);
  if (/^(?:tcp\(|unix\(|\/)/.test(host)) return isReal(value);
  const isOther =
    /^(?:mailto|e?mail|to|from|npm|user|author)\b/i.test(match[0]) || /^(?:sha\d|v\d|latest|main|master)/.test(host);
  return !isOther && isReal(value) && looksMadeUp(value) && !/^v?\d+\.\d/.test(value);
}

/** What is said of a password, rather than the password. */
const DESCRIBES =
  /(?:ed|ing|ly|[ai]ble|ive|ent|al|ory|ect|less|en|own|lich|isch|oire|[ai]d[oa]|ori[oa]|ct[oae])\W*$|^(?:invalid|secure|strong|unique|secret|public|private|random|string|simple|longer|shorter|option|parameter|instead|password|value|unset|nowhere|elsewhere|plaintext)s?\W*$/i;

/** An ordinary word where only a password or a remark about one can stand. */
export function isPlainPassword(value: string): boolean {
  return value.length >= 6 && !value.startsWith("-") && isReal(value) && !DESCRIBES.test(value);
}
