// Whether a value that stands where a secret might is one.

/** A variable, a template, a mask or a stand-in: it names a secret without being one. */
const STAND_IN =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+\b|\{\{|%\w+%|%[s(]|<[^>]*>|\[redacted|\{\w*\}|[*x•._…-]+$|(?:your|my|example|some)[_ -]\D*$|(?:process\.env|os\.environ|env)\b)/i;
const CODE =
  /^[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[([<]|^[a-z_]+(?:\.[A-Za-z_]+)+\W*$|^(?:~|\.{0,2})\/[a-z._/-]+$/;

export const isReal = (value: string): boolean => !STAND_IN.test(value);

/** Unlike a word, a number or a name in code: letters with digits or symbols, or many changes of case. */
export function looksMadeUp(value: string): boolean {
  const core = value.replace(/[.,;:!?)\]}]{1,5}$/, "");
  const changesOfCase = core.match(/[a-z][A-Z]/g)?.length ?? 0;
  const isMixed = /\p{L}/u.test(core) && /[\d!@#$%^&*+=]/.test(core);
  return core.length >= 6 && (isMixed || changesOfCase > Math.max(2, core.length / 6));
}

/** `DB_PASSWORD=swordfish` is a secret, `token: string` and `password = read()` are not. */
export function isAssignedSecret(value: string, match: RegExpMatchArray): boolean {
  const [, name = "", separator = ""] = match;
  const isBare = match.at(-1) !== undefined;
  if (!isReal(value) || (isBare && CODE.test(value)) || /^(?:true|false|null|none|undefined)\b/i.test(value)) {
    return false;
  }
  const isPassword = /^(?:pass(?:w|phrase|code)|secret|psk)/i.test(name) || name === "PASS";
  if (!isPassword) return !/\s/.test(value) && (looksMadeUp(value) || /^[A-Za-z]{20,}$/.test(value));
  const { input = "", index = 0 } = match;
  const [before, after] = [input.slice(Math.max(0, index - 40), index), input.slice(index + match[0].length)[0]];
  const fillsLine = /(?:^|\n) *$/.test(before) && /^\s*$/.test(after ?? "") && after !== " " && !/[,;.?]$/.test(value);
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
  return isReal(value) && (isStated || (value.length >= 7 && looksMadeUp(value) && !CODE.test(value) && !isTerm));
}
