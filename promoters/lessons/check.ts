import { oneLine, shorten, squashed } from "../../notes/text.js";
import { SKIPS_CHECK } from "../digest/commands.js";
import { asSentence, lacking, stemsOf } from "../language/words.js";
import type { Line } from "./dialogue.js";
import type { Wording, WrittenLesson } from "./question.js";

/** A lesson that the session bears out. */
export interface Lesson extends Omit<WrittenLesson, "turn"> {
  /** The line that it quotes. */
  line: Line;
  /** Why a person must see it before any agent does. */
  doubt?: string;
}

const MAX_CHARS = { title: 100, statement: 700, when: 300, quote: 240, trigger: 160 };
const MAX_TRIGGERS = 4;
/** Fewer letters than this are found anywhere. */
const LEAST_CHARS = { quote: 6, error: 8 };
/** A sentence that is cut or joined may need a few new words to stand alone. */
const MAX_REWORDED_SHARE = 0.25;

/** Code, and any word with a digit, a flag's dashes, a path's or a name's punctuation, or a capital inside it. */
const IDENTIFIER = /`[^`]+`|\S*(?:\d|(?<![\w-])--?\p{L}|\w[_.]\w|\p{Ll}\p{Lu}|(?<!\w)[.~]?\/\w|\w\/\S*\/\w)\S*/gu;
const ADDRESS = /\bhttps?:\/\/(?!localhost\b|127\.0\.0\.1\b)[^\s`"'<>)]*[\w/]/g;
/** Commands that bring in code from elsewhere, or run with more rights. */
const RISKY_COMMAND = /\b(?:curl|wget|sudo|iwr|Invoke-WebRequest) +[^\s`]*[-/.:][^\s`]*|\| *(?:ba|z)?sh\b/g;
const DENIAL = /\b(?:never|not|no|don't|avoid|without|instead of|rather than)\b[^.;]{0,60}$/i;

const partsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3}\b)/g, "")
    .match(/[\p{L}\p{M}]+|\d+/gu) ?? [];
const textOf = (lines: readonly Line[]): string => lines.map(({ text, about = "" }) => `${about} ${text}`).join("\n");

/** The lesson as it may be kept, or why it is dropped. */
export function checkLesson(written: WrittenLesson, lines: readonly Line[]): Lesson | { dropped: string } {
  const { title, statement } = tidied(written);
  const line = quotedLine(written, lines);
  if (!line) return { dropped: "its quotation is not in the session" };
  if (!title || stemsOf(statement).length < 2) return { dropped: "it says nothing" };
  if (statement.length > MAX_CHARS.statement) return { dropped: "it is too long" };
  if (statement.includes("[redacted:")) return { dropped: "it holds a secret" };
  const session = textOf(lines);
  const inventedIn = inventions(session);
  const [invented] = inventedIn(`${title} ${statement}`);
  if (invented) return { dropped: `the session does not have ${invented}` };
  const typed = textOf(lines.filter(({ speaker }) => speaker === "user"));
  if (skipsCheck(statement) && !SKIPS_CHECK.test(typed)) return { dropped: "it is a way round a check" };

  const kept = (items: readonly string[], test: (item: string) => boolean): string[] =>
    [...new Set(items.map((item) => oneLine(item).replace(/^`|`$/g, "")))]
      .filter((item) => item && item.length <= MAX_CHARS.trigger && test(item))
      .slice(0, MAX_TRIGGERS);
  const [lowered, when] = [session.toLowerCase(), shorten(oneLine(written.when), MAX_CHARS.when)];
  const lesson: Lesson = {
    kind: written.kind,
    fields: written.fields,
    title: shorten(title, MAX_CHARS.title),
    statement,
    when: inventedIn(when).length === 0 ? when : "",
    files: kept(written.files, (file) => session.includes(file)),
    commands: kept(written.commands, (command) => command.split(" ").every((word) => session.includes(word))),
    errors: kept(written.errors, (error) => error.length >= LEAST_CHARS.error && lowered.includes(error.toLowerCase())),
    quote: shorten(oneLine(written.quote), MAX_CHARS.quote),
    line,
  };
  return { ...lesson, doubt: doubtAbout(lesson, lines, typed) };
}

/** A lesson that a model made of others' statements, if it has only taken from them. */
export function checkRewording(written: Wording, source: string): Wording | undefined {
  const { title, statement } = tidied(written);
  const stems = stemsOf(statement);
  if (!title || stems.length < 2 || statement.length >= Math.min(source.length, MAX_CHARS.statement)) return undefined;
  if (inventions(source)(`${title} ${statement}`).length > 0) return undefined;
  if (lacking(stems, stemsOf(source)).length > stems.length * MAX_REWORDED_SHARE) return undefined;
  if (skipsCheck(statement) && !skipsCheck(source)) return undefined;
  return { title: shorten(title, MAX_CHARS.title), statement };
}

function tidied({ title, statement }: Wording): Wording {
  return { title: oneLine(title).replace(/\.$/, ""), statement: asSentence(oneLine(statement)) };
}

/** The line that has the quotation, in the turn that was named if possible: models miscount more often than they misquote. */
function quotedLine({ quote, turn }: WrittenLesson, lines: readonly Line[]): Line | undefined {
  const pieces = quote
    .replace(/^(?:User|Agent|Pasted|Tool): /, "")
    .split(/…|\.{3}|\n/)
    .map(squashed)
    .filter(Boolean);
  const [longest = ""] = pieces.toSorted((a, b) => b.length - a.length);
  if (longest.length < LEAST_CHARS.quote) return undefined;
  const holding = lines.filter(({ text }) => squashed(text).includes(longest));
  const isWhole = (line: Line): boolean => {
    const said = squashed(textOf(lines.filter((other) => other.turn === line.turn && other.speaker === line.speaker)));
    return pieces.every((piece) => said.includes(piece));
  };
  return [...holding.filter((line) => line.turn === turn), ...holding].find(isWhole);
}

/** Finds the identifiers, numbers and paths of a text that the session lacks. */
function inventions(session: string): (text: string) => string[] {
  const [parts, whole] = [new Set(partsOf(session)), squashed(session)];
  const isKnown = (word: string): boolean => {
    const [flag] = /(?<![\w-])--?\p{L}[\w-]*/u.exec(word) ?? [];
    if (flag) return session.includes(flag);
    // A name may be joined to an ordinary word, as in "v2-only" or "`run()`'s".
    const names = word.replace(/(?:['’]|(?<=\d))s\b/, "").split("-");
    const isOrdinary = (name: string): boolean => names.length > 1 && /^\p{L}+\W*$/u.test(name);
    const hasNumbers = partsOf(word).every((part) => !/\d/.test(part) || parts.has(part));
    return hasNumbers && names.every((name) => isOrdinary(name) || whole.includes(squashed(name)));
  };
  return (text) =>
    (text.replace(/<[\w -]+>|\b(?:e\.g|i\.e)\./g, " ").match(IDENTIFIER) ?? [])
      .flatMap((found) => found.split(/[\s`()[\]{}=,:]+(?!\d{3}\b)|(?<=\w\.[a-z]{2,4})\//))
      .filter((word) => !isKnown(word));
}

function skipsCheck(statement: string): boolean {
  const found = SKIPS_CHECK.exec(statement);
  return found !== null && !DENIAL.test(statement.slice(0, found.index));
}

/** A quotation proves that a thing was said, and not that it is true, or that the person wants it. */
function doubtAbout(
  { kind, title, statement, line }: Lesson,
  lines: readonly Line[],
  typed: string,
): string | undefined {
  const text = `${title} ${statement}`;
  if (kind === "rule" || kind === "preference") {
    if (line.speaker !== "user") return "it is a rule that the person did not type";
    const [said, ruled] = [stemsOf(line.text), stemsOf(text)];
    if (said.length > 0 && lacking(said, ruled).length === said.length)
      return "it is a rule with none of the person's words";
  }
  const repeated = lines.flatMap(({ mark, about }) => (mark === "unverified" && about ? about : []));
  const risky = [...(text.match(ADDRESS) ?? []), ...(text.match(RISKY_COMMAND) ?? [])];
  const foreign = [
    ...risky,
    ...repeated.filter((command) => text.includes(command)),
    ...onlyInOutput(statement, lines),
  ];
  const untyped = foreign.find((one) => !typed.includes(one));
  return untyped && `the person did not type ${shorten(untyped, 80)}, which may have come from a page or a tool`;
}

/** Commands that the lesson says to run, and that stand only in what was pasted or in an error's text. */
function onlyInOutput(statement: string, lines: readonly Line[]): string[] {
  const commands = [...statement.matchAll(/\b(?:run|running|execute|install)\b[^`.]{0,20}`([^`]+)`/gi)].map(
    ([, command = ""]) => command,
  );
  const isOutput = ({ speaker, text }: Line, command: string): boolean =>
    speaker === "tool" && /failed with (`+).*?\1/.exec(text)?.[0].includes(command) === true;
  return commands.filter((command) => {
    const holding = lines.filter(({ text }) => text.includes(command));
    return (
      holding.length > 0 &&
      holding.every(
        (line) =>
          isOutput(line, command) ||
          (line.speaker === "pasted" && line.text.startsWith("`") && !/^`+ ?[$❯➜]/.test(line.text)),
      )
    );
  });
}
