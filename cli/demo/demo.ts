import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withIndexes } from "../../indexers/indexes.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { loadSettings, type Settings } from "../../notes/settings/load.js";
import { writeDurably } from "../../notes/write.js";
import { playStory } from "./play.js";

export interface Demo {
  settings: Settings;
  suggestions(urls: Record<string, string>): string;
}

/** A temporary HOME that holds the sample, with the jobs run on it. It shares only the real one's ports and models. */
export async function prepareDemo(real: Environment): Promise<Demo> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "stillroom-demo-")));
  process.on("exit", () => rmSync(home, { recursive: true, force: true }));
  const others = Object.entries(real).filter(
    ([name]) => !/^(?:XDG|CLAUDE|CODEX|OPENCLAW|HERMES|STILLROOM)_/.test(name),
  );
  const env = { ...Object.fromEntries(others), HOME: home, STILLROOM_MODELS: resolvePaths(real).models };
  await writeDurably(resolvePaths(env).config, JSON.stringify({ ports: loadSettings(real).ports }));
  const settings = loadSettings(env);
  await withIndexes(settings, (indexes) => playStory(indexes, new Date()));
  const command = `HOME=${home} ${process.execPath} ${process.argv[1]}`;
  return {
    settings,
    suggestions: ({ memory }) => `
The sample is in ${home}, and is removed when you stop. Things to try:
  open ${memory}/
  curl -s ${memory}/api/v1/search -d '{"query": "what time do backups start", "limit": 2}'
  alias demo='${command}'
  demo search why did the build fail
  demo context how do I add a package --project seed-shop
  demo status`,
  };
}
