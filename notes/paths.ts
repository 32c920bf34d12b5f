import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { type AgentFolders, type AgentName, agentFolders } from "./agents.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Every place that Stillroom reads or writes. All derive from HOME, so a temporary HOME isolates a run. */
export interface Paths {
  home: string;
  config: string;
  qmdConfig: string;
  /** Working notes. */
  notes: string;
  distilled: string;
  expired: string;
  coreContext: string;
  digests: string;
  skills: string;
  /** What cannot be derived again: the journal, tokens, job history and the spool. */
  state: string;
  journal: string;
  spool: string;
  locks: string;
  archive: string;
  /** Disposable. */
  index: string;
  models: string;
  /** What `connect` keeps about each agent. */
  connections: string;
  agents: Record<AgentName, AgentFolders>;
  /** Short for these agents' own folders. */
  claude: string;
  codex: string;
  openclaw: string;
  hermes: string;
}

/** Folders that settings may move. */
export type MovedPaths = Partial<Record<"notes" | "digests" | "skills" | "archive", string>>;

export function resolvePaths(env: Environment, moved: MovedPaths = {}): Paths {
  const home = env.HOME || homedir();
  const config = env.XDG_CONFIG_HOME || join(home, ".config");
  const data = env.XDG_DATA_HOME || join(home, ".local", "share");
  const cache = join(env.XDG_CACHE_HOME || join(home, ".cache"), "stillroom");
  const agents = agentFolders(env, home);
  const claude = agents["claude-code"].own;
  const state = join(data, "stillroom");
  const notes = moved.notes ?? join(claude, "memory");
  const ownDigests = join(state, "digests");
  const scribeDigests = join(data, "scribe", "digests");
  return {
    home,
    config: join(config, "stillroom", "config.yaml"),
    qmdConfig: join(config, "qmd", "index.yml"),
    notes,
    distilled: join(notes, "distilled"),
    expired: join(notes, ".expired"),
    coreContext: join(notes, "core-context.md"),
    digests: moved.digests ?? (existsSync(scribeDigests) ? scribeDigests : ownDigests),
    skills: moved.skills ?? join(claude, "skills"),
    state,
    journal: join(state, "journal"),
    spool: join(state, "spool"),
    locks: join(state, "locks"),
    archive: moved.archive ?? join(state, "archive"),
    index: join(cache, "index"),
    models: env.STILLROOM_MODELS || join(cache, "models"),
    connections: join(state, "connections"),
    agents,
    claude,
    codex: agents.codex.own,
    openclaw: agents.openclaw.own,
    hermes: agents.hermes.own,
  };
}

/** A path as typed in settings: `~` is the home folder, and a relative path starts there too. */
export function expandPath(home: string, path: string): string {
  return resolve(home, path.replace(/^(?:~|\$HOME)(?=$|[/\\])/, "."));
}

/** The path below `root` with forward slashes, or undefined if it lies elsewhere. */
export function pathWithin(root: string, path: string): string | undefined {
  const [outer, inner] = [tidy(root), tidy(path)];
  if (inner === outer) return "";
  const prefix = outer.endsWith(sep) ? outer : outer + sep;
  return inner.startsWith(prefix) ? inner.slice(prefix.length).replaceAll(sep, "/") : undefined;
}

/** A scan asks about every note, and nearly every path is tidy already. */
function tidy(path: string): string {
  return /^[^/]|\/\.\.?(?:\/|$)|\/\/|\/$/.test(path) ? resolve(path) : path;
}
