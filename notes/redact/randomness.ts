/**
 * How surprising each letter, a to z, is after the one named, in bits from 1 to 9. Counted over 8,000 distinct words of
 * English documentation and code.
 */
const SURPRISE: Record<string, string> = {
  a: "84449759597353949342567869",
  b: "36673798477268379446489969",
  c: "38583993494588289463599979",
  d: "47752667289587468548578979",
  e: "57436669799553857334867579",
  f: "49773499299498399465499959",
  g: "47792854399564479347499988",
  h: "37882999399667379464599969",
  i: "56455559998452359543959896",
  j: "46882888888888256838384888",
  k: "56861869398665667936686969",
  l: "38752789298399379955579949",
  m: "25772999399658439958599989",
  n: "48444628496786589832668989",
  o: "66557769696442549345455789",
  p: "38773895497489349354598979",
  q: "88888888688568688888186888",
  r: "38552769396656379544668959",
  s: "58482794396667549842487969",
  t: "39672785299688489445597959",
  u: "54554669599443749333899899",
  v: "38891788299889489977799989",
  w: "27963974397593389447997899",
  x: "47353595399666729762799759",
  y: "55564577499443429735696967",
  z: "36881886488688388888886866",
};

/** What else it takes to write a name: a word's first letter, a digit, a further word, and a word that is very short. */
const BITS = { letter: 4.5, digit: 3.4, nextWord: 3, shortWord: 2.5, inAcronym: 6.5 };

/**
 * How much likelier a text is as random letters and digits than as words and numbers, in bits. `getUser2Name` scores
 * below zero, and random text gains one to three bits with each character. Entropy cannot tell the two apart, since a
 * short name repeats no more characters than a key does.
 */
export function randomness(text: string): number {
  // Hashes are random too, but say nothing of the name that they are part of.
  const parts = (text.match(/[A-Za-z0-9]+/g) ?? []).filter((part) => !/^(?:\d+|0x[a-f\d]+|g?[a-f\d]{4,})$/.test(part));
  const all = parts.join("");
  const alphabet = (/[a-z]/.test(all) ? 26 : 0) + (/[A-Z]/.test(all) ? 26 : 0) + (/\d/.test(all) ? 10 : 0);
  let bits = 0;
  for (const part of parts) {
    const words = part.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
    bits += (words.length - 1) * BITS.nextWord - part.length * Math.log2(alphabet);
    for (const word of words) bits += bitsOf(word) + (words.length > 2 && word.length <= 2 ? BITS.shortWord : 0);
  }
  return bits;
}

function bitsOf(word: string): number {
  if (/\d/.test(word)) return word.length * BITS.digit;
  const letters = word.toLowerCase();
  const isAcronym = word === word.toUpperCase();
  let bits = BITS.letter;
  for (let place = 1; place < letters.length; place++) {
    const surprise = Number(SURPRISE[letters.charAt(place - 1)]?.[letters.charCodeAt(place) - "a".charCodeAt(0)]);
    bits += isAcronym && word.length <= 4 ? Math.min(surprise + 1, BITS.inAcronym) : surprise;
  }
  return bits;
}
