import { stemmer } from "stemmer";

/**
 * Text as the terms that both full-text engines index. They only split on spaces, so a note matches the same query
 * in either.
 */
export interface Terms {
  /** In reading order, so that a phrase is a run of them. */
  words: string[];
  /** Further ways in: the parts of `camelCase` words, the words in link addresses, flags such as `--force`, and operators such as `=>`. */
  extras: string[];
}

/** Scripts written without spaces, or with particles joined on. Each character is a term, and a word is a phrase. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー`;
const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])`;
const WORD = new RegExp(
  String.raw`[${UNSPACED}]|${LETTER}{1,200}(?:'${LETTER}{1,20})?(?:(?:\+\+|#)(?![\p{L}]))?|(?![\0-\x7f])[\p{S}§¶]`,
  "gu",
);
const ASCII_WORD = /[A-Za-z0-9]{1,200}(?:'[A-Za-z0-9]{1,20})?(?:(?:\+\+|#)(?![A-Za-z]))?/g;
const OPERATOR = /-(?<![\w-]-)-?[A-Za-z]{1,30}|[-!$%&*+./:<=>?@\\^|~]{2,}/g;
const NOT_AN_OPERATOR = /^(?:\*\*+|-{3,}|\.{3,}|:\/\/|[.:!?]\*+|\*+[.:!?]|\W{5,})$/;
const LINK_ADDRESS = /\]\([^()\s]{1,2000}\)/g;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d+$)/u;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ı: "i",
  ς: "σ",
  // Arabic letters that writers and keyboards use for one another.
  ٱ: "ا",
  ى: "ي",
  ی: "ي",
  ک: "ك",
  ة: "ه",
};
const VARIANT_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "gi");
/** Scripts whose vowel marks are mostly left out in writing, and the stroke that only stretches an Arabic word. */
const OPTIONAL_MARK = /(?=\p{M})[\p{scx=Arabic}\p{scx=Hebrew}\p{scx=Syriac}]|\u0640/gu;

export const UNSPACED_CHARACTER = new RegExp(`^[${UNSPACED}]$`, "u");

const isAscii = (text: string): boolean => !/[^\t-~]/.test(text);

/** Without accents, vowel points, ligatures, wide forms or curly apostrophes. Letter case is kept. */
export function fold(text: string): string {
  // Most texts have at most a dash or a quotation mark to fold, and normalising is slow.
  return text.replace(/\P{ASCII}+/gu, foldRun);
}

function foldRun(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|[\ufe00-\ufe0f]|[\u00ad\u200b]/g, "")
    .replace(OPTIONAL_MARK, "")
    .normalize("NFC")
    .replace(/[’‘ʼ]/g, "'")
    .replace(VARIANT_LETTER, (letter) => PLAIN_LETTERS[letter.toLowerCase()] ?? letter);
}

/** The words of folded text, as written. */
export function wordsOf(folded: string): string[] {
  return folded.match(isAscii(folded) ? ASCII_WORD : WORD) ?? [];
}

/** The terms of its words are also added to `vocabulary`, if one is given. */
export function termsOf(text: string, vocabulary?: Set<string>): Terms {
  const whole = fold(text);
  const addresses: string[] = whole.match(LINK_ADDRESS) ?? [];
  const folded = addresses.length > 0 ? whole.replace(LINK_ADDRESS, "] ") : whole;
  const terms: Terms = { words: [], extras: [] };
  for (const word of wordsOf(folded)) {
    const forms = formsOf(word);
    const { term, parts } = forms;
    if (vocabulary && forms.addedTo !== vocabulary) {
      for (const one of [term, ...(parts ?? [])]) vocabulary.add(one);
      forms.addedTo = vocabulary;
    }
    terms.words.push(term);
    if (parts) terms.extras.push(...parts);
  }
  for (const operator of folded.match(OPERATOR) ?? [])
    if (!NOT_AN_OPERATOR.test(operator)) terms.extras.push(operator.toLowerCase());
  // A link's address speaks of another page, and often repeats the link's text. It can be found, and counts once.
  const addressed = new Set(addresses.flatMap(wordsOf).map((word) => formsOf(word).term));
  for (const term of addressed) if (!terms.words.includes(term)) terms.extras.push(term);
  return terms;
}

/** One word's term: in lower case, and stemmed if it could be English. */
export function termOf(word: string): string {
  const plain = word.toLowerCase().replace(/'s$|'|^v(?=\d+$)/g, "");
  if (!/^[a-z]{3,40}$/.test(plain)) return plain;
  const stem = stemmer(IRREGULAR.get(plain) ?? plain);
  // "use" and "one" must not become "us" and "on", nor "dns" and "aws" lose their last letter.
  return stem.length > 2 || stem === "go" ? stem : /s$/.test(plain) && plain.length === 3 ? plain : `${stem}e`;
}

interface Forms {
  term: string;
  parts: string[] | undefined;
  /** Spares a lookup in the vocabulary at every occurrence. */
  addedTo: Set<string> | undefined;
}

const known = new Map<string, Forms>();

/** A word's term, then its parts' terms. Remembered, since stemming is most of the cost of indexing. */
function formsOf(word: string): Forms {
  let forms = known.get(word);
  if (!forms) {
    // A match is a slice, which would keep its whole note in memory.
    const copy = Buffer.from(word).toString();
    const parts = copy.length <= 60 ? copy.split(HUMP) : [];
    forms = { term: termOf(copy), parts: parts.length > 1 ? parts.map(termOf) : undefined, addedTo: undefined };
    if (known.size > 50_000) known.clear();
    known.set(copy, forms);
  }
  return forms;
}

/** Common English forms that a suffix stemmer cannot join. Those that are also other words (left, saw) are not here. */
const IRREGULAR = new Map(
  `become became|begin began begun|break broke broken|bring brought|build built|buy bought|catch caught|child children
  |choose chose chosen|come came|draw drew drawn|drink drank|drive drove driven|eat ate eaten|fall fell fallen|feel felt
  |find found|fly flew flown|forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|go went gone goes
  |grow grew grown|hear heard|hide hid hidden|hold held|index indices|keep kept|know knew known|lose lost|make made
  |mean meant|meet met|pay paid|ride rode|run ran|say said|see seen|sell sold|send sent|sing sang sung|sleep slept
  |speak spoke spoken|spend spent|swim swam|take took taken|teach taught|tell told|think thought|throw threw thrown
  |win won|woman women|write wrote written`
    .split("|")
    .map((group) => group.trim().split(" "))
    .flatMap(([base = "", ...forms]) => forms.map((form): [string, string] => [form, base])),
);
