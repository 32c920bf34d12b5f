import { join } from "node:path";
import { z } from "zod";
import { agentsOwnNotes } from "../agent-memory.js";
import type { Collection } from "../collections.js";
import { type Environment, expandPath, type Paths, resolvePaths } from "../paths.js";
import { accessSettings } from "./access.js";
import { archiveSettings } from "./archive.js";
import { compatSettings } from "./compat.js";
import { collectionFields, coreSettings } from "./core.js";
import { modelSettings } from "./models.js";
import { pipelineSettings } from "./pipeline.js";
import { promotionSettings } from "./promotion.js";
import { webhookSettings } from "./webhooks.js";
import { readYamlFile } from "./yaml-file.js";

export const configSchema = z.strictObject({
  ...coreSettings,
  ...modelSettings,
  ...pipelineSettings,
  ...promotionSettings,
  ...archiveSettings,
  ...accessSettings,
  ...webhookSettings,
  ...compatSettings,
});

const qmdSchema = z.object({ collections: z.record(z.string(), z.object(collectionFields)).default({}) });

type Config = z.output<typeof configSchema>;
type CollectionConfig = Config["collections"][string];

/** config.yaml with its defaults, and every path resolved. Plain data, so it can be sent to a worker. */
export interface Settings extends Omit<Config, "collections"> {
  paths: Paths;
  collections: Collection[];
  /** The environment that these came from, for secrets that settings name by variable. */
  env: Environment;
}

export function loadSettings(env: Environment): Settings {
  const defaults = resolvePaths(env);
  const config = readYamlFile(defaults.config, configSchema);
  const expand = (path?: string): string | undefined => path && expandPath(defaults.home, path);
  const paths = resolvePaths(env, {
    notes: expand(config.collections.memory?.path),
    digests: expand(config.collections["session-digests"]?.path),
    skills: expand(config.collections.skills?.path),
    archive: expand(config.archive.path),
  });
  return { ...config, paths, collections: gatherCollections(paths, config), env: { ...env } };
}

/** config.yaml wins a name over qmd, and qmd over the defaults. Stillroom's own folders are indexed regardless. */
function gatherCollections(paths: Paths, config: Config): Collection[] {
  const builtIn: Record<string, CollectionConfig> = {
    memory: { path: paths.notes },
    "session-digests": { path: paths.digests },
    skills: { path: paths.skills, pattern: "**/SKILL.md" },
    "claude-projects": { path: join(paths.claude, "projects"), pattern: "*/memory/**/*.md" },
    ...agentsOwnNotes(paths),
  };
  const named = new Map(Object.entries(builtIn));
  for (const [name, theirs] of Object.entries(readYamlFile(paths.qmdConfig, qmdSchema).collections)) {
    const ours = named.get(name);
    const differs = ours && ours.path !== expandPath(paths.home, theirs.path);
    if (differs) named.set(`stillroom-${name}`, ours);
    named.set(name, theirs);
  }
  for (const [name, given] of Object.entries(config.collections)) named.set(name, { ...builtIn[name], ...given });
  return [...named].map(([name, given]) => ({
    name,
    path: expandPath(paths.home, given.path),
    pattern: given.pattern ?? "**/*.md",
    ignore: given.ignore ?? [],
    includeByDefault: given.includeByDefault ?? true,
    inject: given.inject,
    context: given.context ?? {},
  }));
}
