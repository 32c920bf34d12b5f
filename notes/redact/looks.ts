import { randomness } from "./randomness.js";
import { isReal } from "./values.js";

/**
 * What a token could be, from its characters alone:
 * - `random` and `password` are secrets wherever they stand;
 * - `generated` is one near any word for a credential, and `chosen` near a word for a password;
 * - `hash`, which is hexadecimal or a UUID, is one only just after such a word.
 */
export type Look = "random" | "password" | "generated" | "chosen" | "hash";

const BITS = { anywhere: 14, inDoubt: 22, unbroken: 8, nearHint: 4 };

const HASH = /^(?:0x)?[a-f\d]{20,}$|^[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}$/i;

const HARMLESS = [
  // A path, a file with its line, a host, a mail address.
  /(?:^|\/)[@\w.-]*[a-z]{3}[_.-][\w.-]*\/|(?:^|\/)@?[a-z._~-]{3,}\/.*\/|^[~.]*\/[a-z._-]{3,}(?:\/|$)|^[~.]+\//,
  /^[\w@/.*+-]*\.[a-z]{2,5}(?:[:#(]L?\d[\d:,L)-]*)?$/,
  // A version, a date or a time, a quantity, a colour, a revision.
  /\d\.\d+\.[\dx]|[@^~=]v?\d+\.\d|@v\d|\d{4}-\d\d-\d\d|(?:\b|T)\d\d:\d\d\b|^\W*v?\d[\d.,_x-]*[a-zA-Zµ]{0,3}[\d.]*[a-z]?\W*$/,
  /^(?:#|0x)?[a-f\d]{6,19}$|^[a-z]\w*[a-z]\$\d$|^HEAD\b|^(?:issue|pr|bug|line|step)s?#\d+$/i,
  // Keys pressed together, and a product.
  /^(?:ctrl|cmd|shift|alt|option|meta)\+|^1password$/i,
  // A digest with its algorithm, a ULID, and the ids that APIs and tools give out.
  /^(?:sha\d+|md5|[hr]1|blake\w*)[-:=]|^0[0-7][\dA-HJKMNP-TV-Z]{24}$/,
  /^(?:toolu|srvtoolu|call|msg|req|resp|chatcmpl|run|asst|thread|file|org|user|cus|pi|ch|sub|evt|price|prod|acct|dpl|prj|team|[A-Z]{1,4}(?=_kw))[_-][\w-]{10,}$/,
  // A character class, an escape in an address, and a placeholder in a format.
  /[aA]-[zZ].*\]|0-9.*\]|%[2357][\dA-F]\w*%[2357][\dA-F]|\$\{\w+[:}]/,
];

/** The numbers in these are part of a term. */
const TERM =
  /(?:sha|base|utf|aes|u?int|float|decimal|datetime|crc|rsa|curve|chacha|poly|rfc|iso|cve|http|tls|ipv|aarch|oauth|argon|pbkdf|node|python)[_-]?\d+|(?<![a-z\d@$])(?:(?:md|[ehrp]s|ed|win|arm|amd|fnv|[hpxv])\d+|k[38]s|i18n|l10n|a11y|[ebp]2[ebcp])(?![a-z\d])|\d+[kmg]b?\b/gi;
const VERSION_IN_NAME = /(?:^v|(?<=[a-z]{3})V)\d(?=[A-Z][a-z]{2})/g;
/** Things that are commonly numbered, and the sizes that names in code end in. */
const NUMBERED =
  /(?:test|user|item|file|node|host|server|table|column|field|value|issue|error|status|version|release|session|example|sample|image|figure|chapter|section|windows|ubuntu|debian|postgres|mysql|office|studio|worker|client|project|branch|commit|ticket|build|sprint|python)\d+$|[a-z](?:16|32|64|128|256|512|1024|123|[2-5]0[0-4])$/i;
const SYMBOL = /[!@#$%^&*+?~]/;
const CODE = /[(){}[\]=;,.:/]/;

export function lookOf(token: string): Look | undefined {
  if (token.length < 6 || token.length > 512 || !/[A-Za-z]/.test(token)) return undefined;
  if (HASH.test(token)) return "hash";
  if (!isReal(token) || HARMLESS.some((pattern) => pattern.test(token))) return undefined;
  const bits = randomness(token);
  const isMixedCase = /[a-z][A-Z]/.test(token);
  const hasDigit = /\d/.test(token);
  const couldBeKey = isDense(token) ? hasDigit || isMixedCase : hasDigit && /[a-z]/.test(token) && /[A-Z]/.test(token);
  const bar = hasDigit && isDense(token) ? BITS.anywhere : BITS.inDoubt;
  if (couldBeKey && token.length >= 10 && bits >= bar) return "random";
  const rest = token.replace(TERM, "").replace(VERSION_IN_NAME, "");
  // What comes before a comma or a slash may be the user's name.
  if (isPassword(rest.replace(/^[\w.-]{1,32}[,/]/, ""))) return "password";
  if (/^(?=.*\d)[A-Za-z\d]{8,}$/.test(rest) && rest === token && bits >= BITS.unbroken) return "random";
  if (isWordsAndNumber(rest)) return "password";
  if (couldBeKey && rest.length >= 8 && bits >= BITS.nearHint && (/\d/.test(rest) || isMixedCase)) return "generated";
  const isGibberish = /^[a-z]{8,}$/.test(token) && bits >= BITS.nearHint * 2;
  return isGibberish || isChosen(rest) ? "chosen" : undefined;
}

/** Few breaks, unlike code or a list of abbreviations, whose many short parts look random too. */
function isDense(token: string): boolean {
  return (token.match(/[^A-Za-z0-9!@#$%^&*+?]/g)?.length ?? 0) <= token.length / 5;
}

/** What a password policy asks for: both cases, a digit and a symbol. */
function isPassword(token: string): boolean {
  const hasAll = [/[a-z]/, /[A-Z]/, /\d/, SYMBOL].every((kind) => kind.test(token));
  return (
    hasAll && token.length >= 8 && token.length <= 64 && !CODE.test(token) && !/^[$@#*&]\w*$|^\w+-\w+-/.test(token)
  );
}

/** The commonest password of all: a word or two, and then a number. A name in code starts small and has humps. */
function isWordsAndNumber(token: string): boolean {
  const hasShape = /^(?:[a-z]{5,}|(?:[A-Z][a-z]{3,}){1,2}|[A-Z][a-z]{4,}[_-]\d)\d{2,4}$/.test(token);
  return hasShape && !NUMBERED.test(token.replace(/[_-]/, ""));
}

/** What people think up: a word or two with a number, or with digits or symbols in place of letters. */
function isChosen(token: string): boolean {
  const words = token.match(/[A-Z]?[a-z]{3,}/g) ?? [];
  const parts = token.match(/[A-Za-z0-9]+/g) ?? [];
  if (words.length > 3) return false;
  const hasSymbol = !CODE.test(token) && /\w[!@#$%^&*+?]+\w|\d[!#$*]$/.test(token) && /[\d!$%^]/.test(token);
  const isWordAndNumber = /^[A-Z][a-z]{3,}[_.-]\d{2,}\W?$/.test(token);
  return (
    (hasSymbol && /[A-Za-z].*[A-Za-z]/.test(token)) || isWordAndNumber || (parts.length <= 3 && parts.some(isMixed))
  );
}

/** Letters and digits together, unlike `python3`, a short hash, an error's code or a numbered id. */
function isMixed(part: string): boolean {
  const isOther = /^(?:0x)?[a-f\d]+$|^[A-Z]{1,4}\d+$|^[a-z]\d+$/.test(part);
  return part.length >= 6 && !isOther && /[A-Za-z]\d\d|[A-Za-z]\d+[A-Za-z]|^\d+[A-Za-z]{4}/.test(part);
}
