import { basename, dirname, join, resolve } from "node:path";
import { AGENT_NAMES, type AgentName } from "../../notes/agents.js";
import { expandPath, pathWithin } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { findClaudeCode } from "./claude-code-files.js";
import { findCline } from "./cline.js";
import { findClineTasks } from "./cline-tasks.js";
import { codexIn, findCodex, ROLLOUT } from "./codex.js";
import { findCopilot } from "./copilot.js";
import { findCursor } from "./cursor.js";
import { findCursorChats } from "./cursor-editor.js";
import type { Search, Transcript } from "./events.js";
import { findGemini } from "./gemini.js";
import { findGoose } from "./goose.js";
import { findHermes } from "./hermes.js";
import { findOpenClaw } from "./openclaw.js";
import { findOpenCode } from "./opencode.js";
import { findPi } from "./pi.js";
import { findPlain } from "./plain.js";

/** Lists the sessions in one of an agent's folders. */
type Finder = (folder: string, search: Search, settings: Settings) => Transcript[] | Promise<Transcript[]>;

/** The first is for the agent's usual folder, and a second for its others. */
const FINDERS: Record<AgentName, [Finder, Finder?]> = {
  "claude-code": [findClaudeCode],
  codex: [findCodex],
  cursor: [findCursor, findCursorChats],
  copilot: [findCopilot],
  gemini: [findGemini],
  opencode: [(folder, search, { env }) => findOpenCode(folder, env.OPENCODE_DB, search)],
  cline: [findCline, findClineTasks],
  openclaw: [findOpenClaw],
  hermes: [findHermes],
  pi: [findPi],
  goose: [findGoose],
};

function plainFolder({ paths, digest }: Settings): string {
  return digest.folder ? expandPath(paths.home, digest.folder) : join(paths.state, "transcripts");
}

async function sessionsOf(agent: AgentName, settings: Settings, search: Search): Promise<Transcript[]> {
  const [usual, other = usual] = FINDERS[agent];
  const folders = new Set(settings.paths.agents[agent].sessions);
  const finding = [...folders].map((folder, place) => (place === 0 ? usual : other)(folder, search, settings));
  return (await Promise.all(finding)).flat();
}

/** Oldest first, so that an original is read before its copy. Each session is listed once. */
function inOrder(found: readonly Transcript[]): Transcript[] {
  const current = new Map<string, Transcript>();
  for (const transcript of found.toSorted((one, other) => one.modifiedMs - other.modifiedMs)) {
    const key = `${transcript.source} ${transcript.sessionId}`;
    if (transcript.isPreferred || !current.get(key)?.isPreferred) current.set(key, transcript);
  }
  // An original may be written to long after its fork has ended, so the start counts where it is known.
  const ageOf = ({ startedMs, modifiedMs }: Transcript): number => startedMs ?? modifiedMs;
  return [...current.values()].sort((one, other) => ageOf(one) - ageOf(other));
}

/** The sessions of these agents, and those in plain JSONL. */
export async function findTranscripts(
  settings: Settings,
  search: Search,
  agents: readonly AgentName[] = AGENT_NAMES,
): Promise<Transcript[]> {
  const found = await Promise.all(agents.map((agent) => sessionsOf(agent, settings, search)));
  return inOrder([...found.flat(), ...findPlain(plainFolder(settings), search)]);
}

/**
 * The sessions in one file, or all of an agent's if `file` is its usual folder. Claude Code's and Codex's may lie
 * anywhere, as a hook reports them.
 */
export async function transcriptsAt(
  settings: Settings,
  file: string,
  search: Search,
  agents: readonly AgentName[] = AGENT_NAMES,
): Promise<Transcript[]> {
  const path = resolve(file);
  const foldersOf = (agent: AgentName): string[] => settings.paths.agents[agent].sessions;
  const isAt = (transcript: Transcript): boolean => transcript.path === path;
  if (pathWithin(plainFolder(settings), path)) return findPlain(plainFolder(settings), search).filter(isAt);
  const holds = (agent: AgentName): boolean =>
    foldersOf(agent).some((folder) => pathWithin(folder, path) !== undefined);
  const agent = ROLLOUT.test(basename(path)) ? "codex" : (AGENT_NAMES.find(holds) ?? "claude-code");
  if (!agents.includes(agent)) return [];
  if (pathWithin(foldersOf(agent)[0] ?? "", path) === "") return inOrder(await sessionsOf(agent, settings, search));
  if (agent === "codex") return codexIn(path, search);
  const near = agent === "claude-code" ? findClaudeCode(dirname(path), search) : sessionsOf(agent, settings, search);
  return inOrder(await near).filter(isAt);
}
