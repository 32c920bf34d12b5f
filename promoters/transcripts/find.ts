import { basename, dirname, join, resolve } from "node:path";
import { expandPath, pathWithin } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { claudeFolders, findClaudeCode } from "./claude-code-files.js";
import { codexIn, findCodex, ROLLOUT } from "./codex.js";
import type { Search, Transcript } from "./events.js";
import { findHermes } from "./hermes.js";
import { findOpenClaw } from "./openclaw.js";
import { findPlain } from "./plain.js";

function plainFolder({ paths, digest }: Settings): string {
  return digest.folder ? expandPath(paths.home, digest.folder) : join(paths.state, "transcripts");
}

/** Every agent's sessions, oldest first, so that an original is read before its copy. Each session is listed once. */
export async function findTranscripts(settings: Settings, search: Search): Promise<Transcript[]> {
  const { paths } = settings;
  const found = [
    ...(await Promise.all(claudeFolders(paths).map((folder) => findClaudeCode(folder, search)))).flat(),
    ...findCodex(paths, search),
    ...findOpenClaw(paths, search),
    ...findHermes(paths, search),
    ...findPlain(plainFolder(settings), search),
  ].sort((one, other) => one.modifiedMs - other.modifiedMs);
  const current = new Map<string, Transcript>();
  for (const transcript of found) {
    const key = `${transcript.source} ${transcript.sessionId}`;
    if (transcript.isPreferred || !current.get(key)?.isPreferred) current.set(key, transcript);
  }
  return [...current.values()];
}

/** The sessions in one file. Claude Code's and Codex's may lie anywhere, as a hook reports them. */
export async function transcriptsAt(settings: Settings, file: string, search: Search): Promise<Transcript[]> {
  const path = resolve(file);
  if (ROLLOUT.test(basename(path))) return codexIn(path, search);
  const others = [settings.paths.openclaw, settings.paths.hermes, plainFolder(settings)];
  const isOthers = others.some((folder) => pathWithin(folder, path));
  const near = isOthers ? await findTranscripts(settings, search) : await findClaudeCode(dirname(path), search);
  return near.filter((transcript) => transcript.path === path);
}
