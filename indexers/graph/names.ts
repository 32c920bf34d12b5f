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
  /^(?:['’]s\b| (?:prefers|likes|loves|hates|dislikes|lives|works|owns|leads|manages|maintains|wants|knows|said|says|asked|told|met|joined|moved|decided|reports)\b)/;

const CODE = "`([^`\\n]{1,400})`";
const CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ɏΑ-ΩА-Я]";
const WORD = `${CAPITAL}[\\wÀ-ɏΑ-ωА-я]*(?:[-.][\\w]+)*`;
const JOINED = "[_./](?=\\w)";
// Explicit ranges: with Unicode property classes this scan takes several times as long.
const CANDIDATE = new RegExp(`${CODE}|${WORD}(?: ${WORD}){0,3}|${JOINED}`, "g");
const IN_WORD = /[\w./~@:À-ɏΑ-ωА-я-]/;
const FILE =
  /^[\w./~@-]*\w\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|kt|swift|php|c|h|cpp|cs|sh|sql|md|json|ya?ml|toml|ini|conf|env|lock|html|css|txt|csv|service)$|^[~.]?\/[\w.-]+\/[\w./-]+$/;
const IDENTIFIER = /^[A-Za-z]\w*_\w+$|^[A-Z]{2,10}-\d+$|^[a-z][\w-]+(?:\.[a-z][\w-]+)+$/;

/** Files, identifiers and proper names in a text, in order of appearance. It may repeat one. */
export function* namesIn(text: string): Generator<[name: string, type: EntityType]> {
  let end = 0;
  for (const { 0: found, 1: code, index } of text.matchAll(CANDIDATE)) {
    if (index < end) continue;
    end = index + found.length;
    if (code) {
      if (/^[\w./~@$][\w./:@#-]{2,80}(?:\(\))?$/.test(code) && /[a-z]/i.test(code))
        yield [code.replace("()", ""), FILE.test(code) ? "file" : "identifier"];
    } else if (found.length > 1 && !IN_WORD.test(text[index - 1] ?? "") && text[end] !== "/") {
      const type = typeOfToken(found);
      const name = type ? ([found, type] as const) : properName(text, index, found);
      if (name) yield [name[0], name[1]];
    } else {
      let start = index;
      while (start > 0 && IN_WORD.test(text[start - 1] ?? "")) start -= 1;
      while (IN_WORD.test(text[end] ?? "")) end += 1;
      const token = text.slice(start, end).replace(/[.:]$/, "");
      const type = text[start - 2] === "]" ? undefined : typeOfToken(token);
      if (type) yield [token, type];
    }
  }
}

function typeOfToken(token: string): EntityType | undefined {
  if (token.length > MAX_NAME_CHARS) return undefined;
  return FILE.test(token) ? "file" : IDENTIFIER.test(token) ? "identifier" : undefined;
}

function properName(text: string, index: number, found: string): [string, EntityType] | undefined {
  const all = found.split(" ");
  const isPart = (word: string): boolean => !COMMON.has(word.toLowerCase());
  const first = all.findIndex(isPart);
  const name = all.slice(first, all.findLastIndex(isPart) + 1).join(" ");
  const after = text.slice(index + found.length, index + found.length + 12);
  if (first < 0 || name.length < 2 || /^['’]t\b/.test(after)) return undefined;
  const before = text.slice(Math.max(0, index - 3), index);
  // A unit, or shouting.
  if (/\d $/.test(before) || /^[A-Z]+ [A-Z ]+$/.test(name)) return undefined;
  const opens = first === 0 && !/[\wÀ-ɏΑ-ωА-я,;)`] \(?$/.test(before);
  if (!opens || /.[A-Z0-9 ]/.test(name) || PERSONAL.test(after)) return [name, "name"];
  return index === 0 ? [name, "opener"] : undefined;
}
