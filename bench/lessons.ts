// node dist/bench/lessons.js HISTORIES [--replies FOLDER] [--keep HOME] [--projects A,B] [--no-embed] [--show]
// Runs digest and promote over real sessions, then measures what is kept and what is served. With --replies a model
// reads the sessions: see replay.ts. A kept HOME is used again as it is, so its vectors are made only once.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { OWNER } from "../access/caller.js";
import { withIndexes } from "../indexers/indexes.js";
import { moment } from "../memory/moments/moment.js";
import { perform } from "../memory/operation.js";
import { context } from "../memory/search.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { quietRun } from "../notes/run.js";
import { loadSettings } from "../notes/settings/load.js";
import { digest } from "../promoters/digest/job.js";
import { promote } from "../promoters/promote/job.js";
import { mean, table } from "./support/figures.js";
import { copyTranscripts, holds, readLabels, replaySettings } from "./support/histories.js";
import { benchHome } from "./support/set.js";

/** A longer working note is a document, and not a lesson. */
const LONGEST_NOTE = 1500;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    replies: { type: "string" },
    keep: { type: "string" },
    projects: { type: "string" },
    "no-embed": { type: "boolean" },
    show: { type: "boolean" },
  },
});
const [set] = positionals;
if (!set) throw new Error("Give the folder of a set of histories.");
const { lessons, quiet } = readLabels(set);
const schedule = { digest: false, promote: false, distil: false, expire: false, archive: false };
const settings = loadSettings(benchHome({ schedule, ...(flags.replies && replaySettings(flags.replies)) }, flags.keep));

await withIndexes(settings, async (indexes) => {
  await indexes.refresh();
  if (indexes.metadata.count() === 0) {
    copyTranscripts(set, settings.paths.home);
    await digest(settings, quietRun("digest"));
    await indexes.refresh();
    console.error((await promote(indexes, quietRun("promote"))).counts);
  }
  if (!flags["no-embed"]) await indexes.semantic.catchUp();

  const session = { indexes, caller: OWNER };
  const told = async (input: object): Promise<string> => (await perform(moment, session, input)).text;
  const bodiesOf = (tier: string, project: string): string[] =>
    indexes.metadata.list({ tiers: [tier], project, includeSuperseded: true }).map(({ path }) => {
      const text = readFileSync(path, "utf8");
      return text.slice(readFrontmatter(text).bodyStart);
    });
  const rows: Record<string, number>[][] = [];
  const projects = flags.projects?.split(",") ?? [...new Set(lessons.map(({ project }) => project))];
  for (const project of projects) {
    const [digests, notes] = [bodiesOf("session", project), bodiesOf("working", project)];
    const opening = await told({ event: "session-start", project });
    if (flags.show) console.error(`OPENING ${project}\n${opening}\n`);
    const own: Record<string, number>[] = [];
    for (const { prompt, ...lesson } of lessons.filter((one) => one.project === project)) {
      const recalled = await told({ event: "prompt", project, prompt });
      const { text } = await perform(context, session, { query: prompt, project, maxChars: 2000 });
      if (flags.show)
        console.error(`${holds(recalled, lesson) ? "SERVED" : "MISSED"} ${project}: ${prompt}\n${recalled}\n`);
      own.push({
        stored: Number([...notes, ...digests].some((body) => holds(body, lesson))),
        promoted: Number(notes.some((body) => body.length <= LONGEST_NOTE && holds(body, lesson))),
        found: Number(holds(text, lesson)),
        served: Number(holds(recalled, lesson) || holds(opening, lesson)),
        byPrompt: Number(holds(recalled, lesson)),
      });
    }
    for (const { prompt } of quiet.filter((one) => one.project === project)) {
      const recalled = await told({ event: "prompt", project, prompt });
      if (flags.show && recalled) console.error(`NOISE ${project}: ${prompt}\n${recalled}\n`);
      own.push({ noise: Number(recalled !== "") });
    }
    rows.push(own);
  }

  const figuresOf = (project: string, some: Record<string, number>[]): Record<string, string | number> => {
    const names = ["stored", "promoted", "found", "served", "byPrompt", "noise"];
    return {
      project,
      ...Object.fromEntries(names.map((name) => [name, mean(some.flatMap((row) => row[name] ?? []))])),
    };
  };
  console.log(
    table(
      [...projects.map((project, place) => figuresOf(project, rows[place] ?? [])), figuresOf("all", rows.flat())],
      2,
    ),
  );
  console.log(
    `\n${indexes.metadata.count({ tiers: ["working"] })} working notes, ${indexes.metadata.count({ tiers: ["session"] })} sessions.`,
  );
});
