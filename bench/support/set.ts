import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readJsonLines } from "../../notes/json.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";

const questionSchema = z.object({
  question: z.string(),
  collection: z.string(),
  /** As `collection/path`. Empty when no note answers it. */
  relevant: z.array(z.string()),
  evidence: z.array(z.string()).default([]),
  /** The day from which "last Tuesday" and a note's age are counted. Default: today. */
  asked: z.iso.date().optional(),
});

const feedbackSchema = z.object({ note: z.string(), value: z.enum(["up", "down"]) });

export type Question = z.output<typeof questionSchema>;

/** A set is a folder with `questions.jsonl`, and under `notes/` one folder for each collection. */
export function readQuestions(set: string): Question[] {
  const lines = readFileSync(join(set, "questions.jsonl"), "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => questionSchema.parse(JSON.parse(line)));
}

/** A set's `feedback.jsonl`, if it has one, says which notes were found helpful or misleading. */
export function readFeedback(set: string): z.output<typeof feedbackSchema>[] {
  return readJsonLines(join(set, "feedback.jsonl")).map((line) => feedbackSchema.parse(line));
}

export function collectionsOf(set: string): Record<string, { path: string }> {
  const notes = resolve(set, "notes");
  return Object.fromEntries(readdirSync(notes).map((name) => [name, { path: join(notes, name) }]));
}

/** An environment whose HOME has this config.yaml. Unless `keep` names a folder for it, it is removed at exit. */
export function benchHome(config: object, keep?: string): Environment {
  const home = keep ? resolve(keep) : mkdtempSync(join(tmpdir(), "stillroom-bench-"));
  if (!keep) process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  const env = { PATH, NODE_EXTRA_CA_CERTS, HOME: home, STILLROOM_MODELS: resolvePaths(process.env).models };
  const path = resolvePaths(env).config;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(config));
  return env;
}
