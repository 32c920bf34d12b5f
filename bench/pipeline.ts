// node dist/bench/pipeline.js LONG_CHATS_FOLDER [--keep HOME] [--no-embed] [--misses]
// Runs the jobs over the chats, deletes the transcripts, and asks for a context with each question.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { type Indexes, withIndexes } from "../indexers/indexes.js";
import { DAY_MS } from "../notes/dates.js";
import { loadSettings } from "../notes/settings/load.js";
import { digest } from "../promoters/digest/job.js";
import { distil } from "../promoters/distil/job.js";
import { expire } from "../promoters/expire.js";
import { promote } from "../promoters/promote/job.js";
import { objectOf, textsOf, unpacked } from "../promoters/transcripts/json.js";
import { context } from "../recall/context.js";
import { evidenceIn, table } from "./support/figures.js";
import { benchHome } from "./support/set.js";

const questionSchema = z.object({
  question: z.string(),
  project: z.string(),
  kind: z.string(),
  answers: z.array(z.string()),
});
const GROUPS = { "facts and updates": ["fact", "update"], instructions: ["instruction"], preferences: ["preference"] };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" }, "no-embed": { type: "boolean" }, misses: { type: "boolean" } },
});
const [set] = positionals;
if (!set) throw new Error("Give the folder of a set like long-chats.");

const linesOf = (path: string): string[] => readFileSync(path, "utf8").split("\n").filter(Boolean);
const questions = linesOf(join(set, "questions.jsonl")).map((line) => questionSchema.parse(JSON.parse(line)));
const transcripts = join(set, "transcripts");
const chatBytes = readdirSync(transcripts, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".jsonl"))
  .flatMap((name) => linesOf(join(transcripts, name)))
  .reduce((sum, line) => sum + Buffer.byteLength(textsOf(objectOf(unpacked(line).message).content).join("")), 0);

const settings = loadSettings(benchHome({}, flags.keep));
const projects = join(settings.paths.claude, "projects");

async function measure(indexes: Indexes, label: string, days: number): Promise<Record<string, string>> {
  const run = { id: label, now: new Date(Date.now() + days * DAY_MS), dryRun: false, explain: (): void => {} };
  await digest(settings, run);
  rmSync(projects, { recursive: true, force: true });
  for (const job of [promote, distil, expire]) {
    await indexes.refresh();
    await job(indexes, run);
  }
  await indexes.refresh();
  if (!flags["no-embed"]) await indexes.semantic.catchUp();

  const row: Record<string, string> = { after: label };
  for (const [group, kinds] of Object.entries(GROUPS)) {
    const asked = questions.filter(({ kind }) => kinds.includes(kind));
    let answered = 0;
    for (const { question, project, answers } of asked) {
      const mode = flags["no-embed"] ? "keyword" : "hybrid";
      const { text } = await context(indexes, question, { filter: { project }, maxChars: 2000, mode, now: run.now });
      if (evidenceIn(text, answers) === 1) answered += 1;
      else if (flags.misses)
        console.error(`MISS ${label}, ${project}: ${question} ${JSON.stringify(answers)}\n${text}\n`);
    }
    row[group] = `${answered} of ${asked.length}`;
  }
  for (const tier of ["session", "working", "distilled"]) {
    const notes = indexes.metadata.list({ tiers: [tier] });
    const bytes = notes.reduce((sum, { path }) => sum + readFileSync(path).length, 0);
    row[`${tier} notes`] = `${notes.length}, ${((100 * bytes) / chatBytes).toFixed(2)}%`;
  }
  return row;
}

cpSync(transcripts, projects, { recursive: true });
await withIndexes(settings, async (indexes) => {
  console.log(table([await measure(indexes, "one run", 0), await measure(indexes, "three weeks", 21)]));
});
