import { isGeneric } from "./generic.js";

/** `opener` is a capitalised first word: it counts only if another note shows it to be a name. */
export const ENTITY_TYPES = ["project", "agent", "note", "tag", "file", "identifier", "name", "opener"] as const;

export type EntityType = (typeof ENTITY_TYPES)[number];

export const MAX_NAME_CHARS = 120;

/** Equal for spellings of one name: `Home Lab`, `home-lab` and `home_lab`. */
export function entityKey(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Capitalised for their place in a sentence or a calendar, and no part of a name. */
const COMMON = words(`a an the this that these those my our your his her its their i we you he she it they there here
  and or but so if when while then also not no yes ok okay please thanks in on at to for from with by of as after before
  is are was were do does did can could should would will may must let never always only all each every some any both
  what why how who where which use ask tell call see run ran add edited user agent note todo today yesterday tomorrow now
  next last first everyone someone nobody monday tuesday wednesday thursday friday saturday sunday january february march
  april june july august september october november december`);

/** What follows a sentence's first word when that word is somebody's name. */
const PERSONAL =
  /(?:['’]s\b| (?:prefers|likes|loves|hates|dislikes|lives|works|owns|leads|manages|maintains|wants|knows|said|says|asked|told|met|joined|moved|decided|reports)\b)/y;

const CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ɏΑ-ΩА-Я]";
const LETTERS = "\\wÀ-ɏΑ-ωА-я";
const WORD = `${CAPITAL}[${LETTERS}]*(?:[-.]\\w+)*`;
/** A code span, a run of capitalised words, or a mark inside a token together with the rest of that token. */
const CANDIDATE = new RegExp(`\`([^\`\\n]{1,400})\`|(${WORD}(?: ${WORD}){0,3})|[_./]\\w[${LETTERS}./~@:-]*`, "g");
const TOKEN_START = new RegExp(`(?<=([${LETTERS}./~@:-]{0,${MAX_NAME_CHARS}}))`, "y");
const MID_SENTENCE = new RegExp(`(?<=[${LETTERS},)\`] \\(?)`, "y");
const AFTER_NUMBER = /(?<=\d )/y;
const NEGATION = /['’]t\b/y;
const FILE =
  /^[\w./~@-]*\w\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|php|c|h|cpp|cs|sh|sql|md|json|ya?ml|toml|ini|conf|env|lock|html|css|txt|csv|service)$|^[~.]?\/[\w.-]+\/[\w./-]+$/;
const IDENTIFIER = /^[A-Za-z]\w*_\w+$|^[A-Z]{2,10}-\d+$|^[a-z][\w-]+(?:\.[a-z][\w-]+)+$/;

type Name = [name: string, type: EntityType];

/** Files, identifiers and proper names in a text, in order of appearance. It may repeat one. */
export function namesIn(text: string): Name[] {
  const names: Name[] = [];
  CANDIDATE.lastIndex = 0;
  for (let match = CANDIDATE.exec(text); match; match = CANDIDATE.exec(text)) {
    const { 0: found, 1: code, 2: capitals, index } = match;
    const name = code ? inCode(code) : capitals ? inCapitals(text, index, found) : inToken(text, index, found);
    if (name && !name[0].split(" ").every(isGeneric)) names.push(asNamed(name));
  }
  return names;
}

/** In a prompt, `@src/app.ts` is how a person points at `src/app.ts`. */
function asNamed([name, type]: Name): Name {
  return [type === "file" ? name.replace(/^@/, "") : name, type];
}

function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}

function inCode(span: string): Name | undefined {
  // `src/app.ts:12-20` is a place in that file, and not another thing.
  const file = span.replace(/:\d+(?:[-:]\d+)?$/, "");
  const code = FILE.test(file) ? file : span;
  const isOneWord = /^[\w./~@$][\w./:@#-]{2,80}(?:\(\))?$/.test(code) && /[a-z]/i.test(code);
  return isOneWord ? [code.replace("()", ""), FILE.test(code) ? "file" : "identifier"] : undefined;
}

/** A link's target is passed over. */
function inToken(text: string, index: number, rest: string): Name | undefined {
  const start = matchAt(TOKEN_START, text, index)?.[1] ?? "";
  return text[index - start.length - 2] === "]" ? undefined : typed((start + rest).replace(/[.:]$/, ""));
}

function typed(token: string): Name | undefined {
  if (token.length > MAX_NAME_CHARS || token.includes(":")) return undefined;
  return FILE.test(token) ? [token, "file"] : IDENTIFIER.test(token) ? [token, "identifier"] : undefined;
}

function inCapitals(text: string, index: number, found: string): Name | undefined {
  const end = index + found.length;
  const opens = !matchAt(MID_SENTENCE, text, index);
  // Most capitals merely open a sentence, so that case is settled first.
  const isUnsure = opens && !/.[A-Z0-9 ._]/.test(found) && !matchAt(PERSONAL, text, end);
  if ((isUnsure && index > 0) || text[end] === "/" || matchAt(TOKEN_START, text, index)?.[1]) return undefined;
  const token = /[._-]/.test(found) ? typed(found) : undefined;
  if (token) return token;
  const all = found.split(" ");
  const isPart = (word: string): boolean => !COMMON.has(word.toLowerCase());
  const name = all.slice(all.findIndex(isPart), all.findLastIndex(isPart) + 1).join(" ");
  const isUnitOrShout = matchAt(AFTER_NUMBER, text, index) || /^[A-Z]+ [A-Z ]+$/.test(name);
  if (name.length < 2 || isUnitOrShout || matchAt(NEGATION, text, end)) return undefined;
  return [name, isUnsure ? "opener" : "name"];
}
