import { join } from "node:path";
import { clinePlugin } from "../../services/hooks/plugins/cline.js";
import { hooksFor } from "../../services/hooks/plugins/hooks.js";
import { openClawPlugin } from "../../services/hooks/plugins/openclaw.js";
import { openCodePlugin } from "../../services/hooks/plugins/opencode.js";
import { piPlugin } from "../../services/hooks/plugins/pi.js";
import { shellLine } from "../../services/install.js";
import type { Format } from "../edit/format.js";
import type { Entry, SettingsFile } from "./entry.js";

const PLUGINS = { opencode: openCodePlugin, cline: clinePlugin, openclaw: openClawPlugin, pi: piPlugin };

export type PluginAgentName = keyof typeof PLUGINS;

/** Every file that is wholly Stillroom's has this, and one without it is never touched. */
const MARK = "Written by `stillroom connect`";

/** A file whose one value is its text. */
const wholeText: Format = {
  parse: (text) => text || undefined,
  add: (_text, _place, value) => String(value),
  remove: () => "",
};

/** The files of the plugin through which an agent runs Stillroom's hooks. */
export function pluginFiles(agent: PluginAgentName, folder: string, launch: readonly string[]): SettingsFile[] {
  const target = shellLine([...launch, "hook"]);
  const code = [
    `// ${MARK}, which replaces any change.`,
    `// Runs: ${target}`,
    'import { execFile } from "node:child_process";',
    `const hooks = (${hooksFor})(execFile, ${JSON.stringify(launch)}, "${agent}");`,
    `export default (${PLUGINS[agent]})(hooks);`,
    "",
  ].join("\n");
  const plugin = ownFile(join(folder, "stillroom.js"), code, { label: "plugin", target });
  if (agent !== "openclaw") return [plugin];
  const described = (name: string, fields: object): SettingsFile => {
    const text = `${JSON.stringify({ name: "stillroom", description: MARK, ...fields }, null, 2)}\n`;
    return ownFile(join(folder, name), text, { label: name, target: "describes the plugin", runsNothing: true });
  };
  return [
    plugin,
    described("package.json", { type: "module", openclaw: { extensions: ["./stillroom.js"] } }),
    described("openclaw.plugin.json", {
      id: "stillroom",
      activation: { onStartup: true },
      configSchema: { type: "object" },
    }),
  ];
}

function ownFile(path: string, text: string, about: Pick<Entry, "label" | "target" | "runsNothing">): SettingsFile {
  const entry: Entry = {
    ...about,
    within: [],
    addition: (present) => (present === undefined ? { place: [], value: text } : undefined),
    find(present) {
      if (typeof present !== "string" || !present.includes(MARK)) return undefined;
      return { place: [], target: /^\/\/ Runs: (.*)/m.exec(present)?.[1] ?? about.target, isCurrent: present === text };
    },
  };
  return { path, format: wholeText, entries: [entry], isOwn: true };
}
