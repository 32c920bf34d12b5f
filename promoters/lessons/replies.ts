import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "../../notes/errors.js";
import { parseJson } from "../../notes/json.js";
import type { Paths } from "../../notes/paths.js";
import { sha256 } from "../../notes/text.js";
import { writeDurably } from "../../notes/write.js";
import type { Adviser } from "../model/adviser.js";
import { LESSONS_QUESTION, lessonsReplySchema, type WrittenLesson } from "./question.js";

// A reply is on disk from the moment that it is paid for until its lessons are filed, so that a run which is killed in
// between need not ask again.

const folderOf = ({ state }: Paths): string => join(state, "unfiled-replies");

/** Undefined if the model gave no usable reply. */
export async function lessonsIn(paths: Paths, adviser: Adviser, input: string): Promise<WrittenLesson[] | undefined> {
  const path = join(folderOf(paths), `${sha256(input).slice(0, 32)}.json`);
  const saved = lessonsReplySchema.safeParse(parseJson((await unlessMissing(readFile(path, "utf8"))) ?? "")).data;
  const reply = saved ?? (await adviser.ask({ ...LESSONS_QUESTION, input }));
  if (reply && !saved) await writeDurably(path, JSON.stringify(reply));
  return reply?.lessons;
}

export function dropReplies(paths: Paths): Promise<void> {
  return rm(folderOf(paths), { recursive: true, force: true });
}
