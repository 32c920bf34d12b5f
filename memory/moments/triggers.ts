import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isLesson, listOf } from "../../notes/note.js";
import { isStatement } from "../../recall/remarks.js";
import { ruleOf } from "../../recall/rules.js";

/** The files, commands and errors that a note is about. */
export interface Triggers {
  files: string[];
  commands: string[];
  errors: string[];
}

const PATH = /(?<![\w/:.@-])(?:[\w@.-]+\/)+[\w.-]*\w\.[a-z]{1,5}\b|(?<=`)[\w.-]*\w\.[a-z]{1,5}(?=`)/g;
const QUOTED = /`([^`]{4,160})`|"([^"]{12,160})"/g;
const COMMAND = /^[a-z][\w.-]* [\w-]/;
const ERROR =
  /\b(?:error|cannot|can't|not|no such|denied|refused|fail\w*|invalid|unknown|missing)\b|\bE[A-Z]{5,}\b|\w(?:Error|Exception)\b/i;
/** Programs that only run the command after them. */
const LAUNCHER = /^(?:\w+=\S*|sudo|time|env|nice|npx|bunx)$/;

/** Those that its frontmatter lists. A short note that a person or an agent wrote lists none, so its own words are used. */
export function triggersOf(metadata: MetadataIndex, note: NoteRecord): Triggers {
  const { files, commands, errors } = note.fields;
  if (files || commands || errors || isLesson(note) || !isStatement(note)) {
    return { files: listOf(files), commands: listOf(commands), errors: listOf(errors) };
  }
  const text = ruleOf(metadata, note)?.text ?? "";
  const quoted = [...text.matchAll(QUOTED)].map(([, code, words]) => code ?? words ?? "");
  return {
    files: text.match(PATH) ?? [],
    commands: quoted.filter((one) => COMMAND.test(one) && !ERROR.test(one)),
    errors: quoted.filter((one) => ERROR.test(one)),
  };
}

/** A lesson may name a file by the end of its path, or name its folder. */
export function namesFile(trigger: string, file: string): boolean {
  const [named, path] = [`/${trigger.replace(/^\.?\//, "")}`, `/${file.replaceAll("\\", "/")}`];
  return named.endsWith("/") ? path.includes(named) : path.endsWith(named);
}

/** A test of whether a shell line runs a command: one of its parts starts with the same program, and has its other words. */
export function runsCommand(line: string): (trigger: string) => boolean {
  const parts = line
    .replace(/<<-?\s*['"]?(\w+)[\s\S]*?^\s*\1\b|"[^"]*\s[^"]*"|'[^']*\s[^']*'/gm, "")
    .split(/[;&|()\n]+/)
    .map(wordsOf);
  return (trigger) => {
    const [program, ...rest] = wordsOf(trigger);
    return parts.some(
      ([first, ...others]) => first !== undefined && first === program && rest.every((word) => others.includes(word)),
    );
  };
}

function wordsOf(command: string): string[] {
  const words = command.trim().split(/\s+/);
  return words
    .slice(
      Math.max(
        0,
        words.findIndex((word) => !LAUNCHER.test(word)),
      ),
    )
    .filter(Boolean);
}

/** A test of whether some output has an error, whatever its letter case, quotes and spacing. */
export function showsError(output: string): (trigger: string) => boolean {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/[\s"'`]+/g, " ")
      .trim();
  const shown = plain(output);
  return (trigger) => plain(trigger) !== "" && shown.includes(plain(trigger));
}
