import { withIndexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { AGENT_TITLES, isAgentName } from "../../notes/agents.js";
import { commandName, shellLine } from "../../notes/command.js";
import { textOf } from "../../notes/note.js";
import { runJobs } from "../../schedules/runner.js";
import { openMeter } from "../../services/meter.js";
import { printable } from "../format.js";
import type { Terminal } from "../terminal.js";

/** Digests the sessions that the agents have left, and gives lines on what was found and what to ask. No model is used. */
export async function firstLook(terminal: Terminal): Promise<string[]> {
  const meter = openMeter(terminal.say);
  const progress = (done: number, total: number): void => meter.show({ label: "Reading sessions", done, total });
  const settings = await terminal.settings();
  return withIndexes(settings, async (indexes) => {
    const [report] = await runJobs(indexes, ["digest"], { progress }).finally(meter.clear);
    const typed = commandName(terminal.env);
    const isWhole = report && !report.error && report.problems.length === 0;
    const trouble = isWhole ? [] : [`Some sessions could not be read. \`${typed} status\` says why.`];
    if (settings.env.STILLROOM_URL) return [...trouble, "This machine's sessions are digested for the server."];
    const sessions = indexes.metadata.list({ tiers: ["session"] }, { limit: Number.MAX_SAFE_INTEGER });
    const [latest] = sessions;
    if (!latest) return [...trouble, "There are no sessions yet. Each is read as it ends."];
    const byAgent = counted(sessions, ({ fields }) => titleOf(textOf(fields.source)));
    const byProject = counted(sessions, ({ scope }) => scope.project);
    const { project } = latest.scope;
    const flag = project ? ` --project ${shellLine([project])}` : "";
    return [
      ...trouble,
      `Found ${sessions.length} ${sessions.length === 1 ? "session" : "sessions"}, since ${sessions.at(-1)?.day}.`,
      `  Agents:    ${listed(byAgent)}`,
      `  Projects:  ${listed(byProject) || "none"}`,
      "Three things to ask, here or in any of your agents:",
      `  "Where did we leave off${project ? ` in ${project}` : ""}?"`,
      `      ${typed} log --limit 1${flag}`,
      '  "What is still open?"',
      `      ${typed} log --open --everywhere`,
      `  "What came of: ${latest.title}?"`,
      `      ${typed} search ${shellLine([latest.title])}${flag}`,
    ].map(printable);
  });
}

function titleOf(source: string | undefined): string {
  return source && isAgentName(source) ? AGENT_TITLES[source] : "others";
}

/** The most frequent first. */
function counted(notes: readonly NoteRecord[], nameOf: (note: NoteRecord) => string | undefined): [string, number][] {
  const counts = new Map<string, number>();
  for (const name of notes.flatMap((note) => nameOf(note) ?? [])) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort(([, one], [, other]) => other - one);
}

function listed(counts: readonly [string, number][], most = 6): string {
  const shown = counts.slice(0, most).map(([name, count]) => `${name} (${count})`);
  return [...shown, ...(counts.length > most ? [`${counts.length - most} more`] : [])].join(", ");
}
