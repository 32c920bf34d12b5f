import { createHash } from "node:crypto";

/** A text that holds one made-up secret. */
export interface Sample {
  shape: string;
  text: string;
  value: string;
}

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const DIGITS = "0123456789";
const HEX = `${DIGITS}abcdef`;
const ALPHANUMERIC = LOWER + UPPER + DIGITS;
const WORDS = "otter lantern maple harbour pickle summer falcon meadow biscuit granite velvet walnut tiger".split(" ");
const LOOK_ALIKES: Record<string, string> = { a: "@", e: "3", i: "1", o: "0", s: "$", t: "7" };

/** Makers of values, by the name that a shape gives between « and ». The same seed gives the same values. */
function makers(seed: string): Record<string, () => string> {
  let drawn = 0;
  const below = (limit: number): number =>
    createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
  const pick = <T>(choices: ArrayLike<T>): T => choices[below(choices.length)] as T;
  const random = (length: number, alphabet: string): string => Array.from({ length }, () => pick(alphabet)).join("");
  const word = (): string => pick(WORDS);
  const capital = (): string => word().replace(/^./, (letter) => letter.toUpperCase());
  const lower = (): string => random(2, LOWER) + random(1, DIGITS) + random(5 + below(6), LOWER + DIGITS);
  const passwords = [
    lower,
    () => `${capital()}${2000 + below(30)}${pick("!#$*")}`,
    () => `${capital()}${pick("@#_-")}${random(3, DIGITS)}`,
    () => word() + random(2 + below(3), DIGITS),
    () => capital() + capital() + random(2, DIGITS),
    () => `${capital().replace(/[aeiost]/g, (letter) => LOOK_ALIKES[letter] ?? letter)}${pick("!&%")}${below(100)}`,
    () => random(12 + below(9), ALPHANUMERIC),
    () => random(12 + below(9), `${ALPHANUMERIC}!@#$%^&*-_+?`),
  ];
  return {
    password: () => pick(passwords)(),
    lower,
    word: () => word() + word(),
    phrase: () => [word(), word(), word(), word()].join("-"),
    bracketed: () => `${capital()}(${lower()})`,
    pin: () => String(100_000 + below(900_000)),
    key: () => random(20 + below(21), ALPHANUMERIC),
    hex: () => random(pick([24, 32, 40, 64]), HEX),
    base64: () => Buffer.from(random(pick([32, 48, 64]), HEX), "hex").toString("base64"),
    uuid: () => [8, 4, 4, 4, 12].map((length) => random(length, HEX)).join("-"),
    serial: () => [5, 5, 5, 5].map((length) => random(length, UPPER + DIGITS)).join("-"),
  };
}

/** Fills each shape with `each` values. A shape is one line, in which ⏎ stands for a line break. */
export function samplesOf(shapes: string, each: number): Sample[] {
  return shapes
    .trim()
    .split("\n")
    .flatMap((shape) => {
      const [before = "", name = "", after = ""] = shape.replaceAll("⏎", "\n").split(/[«»]/);
      const make = makers(shape)[name];
      if (!make) throw new Error(`This shape names no kind of value: ${shape}`);
      return Array.from({ length: each }, make).map((value) => ({ shape, value, text: before + value + after }));
    });
}

/** A secret counts as masked only if no five characters of it in a row are left. */
export function leaks({ shape, value }: Sample, redacted: string): boolean {
  const left = redacted.replace(/\[redacted:[\w-]+\]/g, " ");
  const stretches = Array.from({ length: value.length - 4 }, (_, start) => value.slice(start, start + 5));
  return stretches.some((stretch) => left.includes(stretch) && !shape.includes(stretch));
}
