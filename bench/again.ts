// node dist/bench/again.js HISTORIES [--replies FOLDER] [--vectors HOME] [--projects A,B] [--show]
// Replays each project's sessions in order. Each session's hooks are answered from the sessions before it alone, and then
// it is digested and read. --vectors names a HOME that lessons.js kept, whose vectors spare embedding it all again.
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { OWNER } from "../access/caller.js";
import { type Indexes, withIndexes } from "../indexers/indexes.js";
import { moment } from "../memory/moments/moment.js";
import { perform } from "../memory/operation.js";
import { resolvePaths } from "../notes/paths.js";
import { quietRun } from "../notes/run.js";
import { loadSettings } from "../notes/settings/load.js";
import { digestFile } from "../promoters/digest/job.js";
import { promote } from "../promoters/promote/job.js";
import type { Transcript, TranscriptEvent } from "../promoters/transcripts/events.js";
import { findTranscripts } from "../promoters/transcripts/find.js";
import { mean, percentile, table } from "./support/figures.js";
import { copyTranscripts, holds, readLabels, replaySettings } from "./support/histories.js";
import { benchHome } from "./support/set.js";

interface Recorded {
  transcript: Transcript;
  events: TranscriptEvent[];
  project: string;
  startedMs: number;
  /** Another agent gave the orders, so it says nothing of what a person's session is given. */
  isDelegated: boolean;
}

/** What a hook added, and the line of the transcript at which it did. */
interface Added {
  turn: number;
  event: string;
  text: string;
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    replies: { type: "string" },
    vectors: { type: "string" },
    projects: { type: "string" },
    show: { type: "boolean" },
  },
});
const [set] = positionals;
if (!set) throw new Error("Give the folder of a set of histories.");
const { lessons } = readLabels(set);
const schedule = { digest: false, promote: false, distil: false, expire: false, archive: false };
const settings = loadSettings(benchHome({ schedule, ...(flags.replies && replaySettings(flags.replies)) }));
copyTranscripts(set, settings.paths.home);
if (flags.vectors) {
  const from = resolvePaths({ HOME: flags.vectors }).index;
  cpSync(from, settings.paths.index, {
    recursive: true,
    filter: (path) => path === from || basename(path).startsWith("semantic"),
  });
}

async function recordedSessions(): Promise<Recorded[]> {
  const sessions: Recorded[] = [];
  for (const transcript of await findTranscripts(settings, { problem() {}, remember: (_, workOut) => workOut() })) {
    const events: TranscriptEvent[] = [];
    for await (const event of transcript.read()) events.push(event);
    const facts = events.filter((event) => event.kind === "session");
    const project = basename(facts.find(({ cwd }) => cwd)?.cwd ?? "");
    const startedMs = events.find(({ time }) => time)?.time?.getTime() ?? 0;
    sessions.push({ transcript, events, project, startedMs, isDelegated: facts.some(({ delegated }) => delegated) });
  }
  return sessions.sort((a, b) => a.startedMs - b.startedMs);
}

function hookInput(event: TranscriptEvent): object | undefined {
  if (event.kind === "prompt") return { event: "prompt", prompt: event.text };
  if (event.kind === "result" && event.failed) return { event: "after-failure", error: event.output };
  if (event.kind !== "call" || event.byUser) return undefined;
  const { action } = event;
  if (action.type === "command") return { event: "before-tool", command: action.command };
  return action.type === "edit" ? { event: "before-tool", files: action.files } : undefined;
}

async function addedTo(indexes: Indexes, { transcript, events, project }: Recorded): Promise<Added[]> {
  const added: Added[] = [];
  const calls = [
    { turn: 0, input: { event: "session-start" } },
    ...events.map((event) => ({ turn: event.turn, input: hookInput(event) })),
  ];
  for (const { turn, input } of calls.filter((call) => call.input)) {
    const { text } = await perform(
      moment,
      { indexes, caller: OWNER },
      { ...input, project, sessionId: transcript.sessionId },
    );
    if (text) added.push({ turn, event: Object(input).event, text });
  }
  return added;
}

const places = lessons.flatMap((lesson) =>
  lesson.again.map((place) => ({ lesson, session: place.replace(/:\d+$/, ""), line: Number(place.split(":").at(-1)) })),
);
const projects = flags.projects?.split(",") ?? [...new Set(lessons.map(({ project }) => project))];
const results: { project: string; served: boolean[]; added?: Added[] }[] = [];
await withIndexes(settings, async (indexes) => {
  await indexes.refresh();
  for (const session of (await recordedSessions()).filter(({ project }) => projects.includes(project))) {
    const own = places.filter((place) => place.session.endsWith(session.transcript.sessionId));
    const added = session.isDelegated && own.length === 0 ? [] : await addedTo(indexes, session);
    const served = own.map(({ lesson, line }) => {
      const first = added.find(({ turn, text }) => turn <= line && holds(text, lesson));
      if (flags.show) console.error(`${first?.event ?? "MISSED"} ${session.project} ${lesson.keys[0]}`);
      return first !== undefined;
    });
    results.push({ project: session.project, served, added: session.isDelegated ? undefined : added });
    await digestFile(settings, session.transcript.path, quietRun("digest"));
    await promote(indexes, quietRun("promote"));
    await indexes.semantic.catchUp();
  }
});

function figuresOf(name: string, some: typeof results): Record<string, string | number> {
  const served = some.flatMap((one) => one.served);
  const median = (...events: string[]): string => {
    const sizes = some.flatMap(
      ({ added }) =>
        added?.filter(({ event }) => events.includes(event)).reduce((sum, { text }) => sum + text.length, 0) ?? [],
    );
    return String(percentile(sizes, 0.5));
  };
  return {
    project: name,
    places: String(served.length),
    served: mean(served.map(Number)),
    "median characters": median("session-start", "prompt", "before-tool", "after-failure"),
    "at the start": median("session-start"),
    "at prompts": median("prompt"),
    "around tools": median("before-tool", "after-failure"),
  };
}

const byProject = projects.map((project) =>
  figuresOf(
    project,
    results.filter((one) => one.project === project),
  ),
);
console.log(table([...byProject, figuresOf("all", results)], 2));
