import { randomness } from "./randomness.js";

/** A stretch of text that could be one value. */
export interface Token {
  text: string;
  start: number;
  end: number;
  /** It is a parameter of an address, where random ids are usual. */
  isInAddress: boolean;
}

/** Printable ASCII and accented letters, up to a quote, a tag, a cell's edge or an escape such as `\n`. */
const RUN = /\\[nrt]|\[[\d;]{1,12}m|[!#-&(-;=?-[\]-_a-{}~À-ž]{6,}/g;
/** Most runs are words, and are passed over without a closer look. */
const WORDS = /^\W{0,4}(?:[A-Z]?[a-z]{1,20}(?:[\W_]{1,4}$|[_./:-]|$))+$/;
const UNPRONOUNCEABLE = /[b-df-hj-np-tv-xz]{4}|[jq][b-df-hj-np-tv-z]/;
const NEXT_FIELD = /[,;&?](?=[A-Za-z_][\w.-]{1,40}=[^=])/;
const NAME = /^[-/$({[*]{0,3}([A-Za-z][\w.-]{0,60})\]?(?::-|:\*\*|=>|[=:])(?=[^=])/;
const MAX_CHARS = 4000;

/** The values in a text, without the names, brackets and punctuation around them. */
export function* tokensOf(text: string): Generator<Token> {
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (run.length < 6 || run.length > MAX_CHARS || (WORDS.test(run) && !UNPRONOUNCEABLE.test(run))) continue;
    const isInAddress = run.includes("://");
    let offset = index;
    for (const field of run.split(NEXT_FIELD)) {
      const [from, to] = valueIn(field);
      if (!field.includes("://"))
        yield { text: field.slice(from, to), start: offset + from, end: offset + to, isInAddress };
      offset += field.length + 1;
    }
  }
}

function valueIn(field: string): [from: number, to: number] {
  let [from, to] = [0, field.length];
  for (let names = 0; names < 4; names++) {
    const [prefix, name = ""] = NAME.exec(field.slice(from)) ?? [];
    // A password may hold `=` or `:` itself, and then what comes before it is no name.
    if (!prefix || (/\d/.test(name) && randomness(name) > 0)) break;
    from += prefix.length;
  }
  const opening = /^(?:\*\*|[([{,]){0,4}/.exec(field.slice(from))?.[0] ?? "";
  from += opening.length;
  const isUnopened = (closing: string): boolean => {
    const opener = "([{"[")]}".indexOf(closing)];
    return opener !== undefined && !field.slice(from, to).includes(opener);
  };
  for (let marks = 0; marks < 6 && to > from; marks++) {
    const last = field.charAt(to - 1);
    if (field.endsWith("**", to)) to -= 2;
    else if (".,;:?".includes(last) || isUnopened(last)) to -= 1;
    else break;
  }
  return [from, to];
}
