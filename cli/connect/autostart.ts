import { existsSync } from "node:fs";
import { rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Paths } from "../../notes/paths.js";
import { makeFolder, writeDurably } from "../../notes/write.js";

/** A command that starts the services and returns, and one that stops them. */
export interface Launch {
  start: string[];
  stop: string[];
  variables: Record<string, string>;
}

const unitOf = ({ config }: Paths): string => join(dirname(dirname(config)), "systemd", "user", "stillroom.service");
const linkOf = (paths: Paths): string => join(dirname(unitOf(paths)), "default.target.wants", "stillroom.service");
const agentOf = ({ home }: Paths): string => join(home, "Library", "LaunchAgents", "stillroom.plist");

/**
 * Has the user's own service manager run `start` at each login, and says so. It only writes files in the home folder:
 * `pm2 startup` would need root, and would replace the unit of a PM2 that the user already has.
 */
export async function enableAutostart(paths: Paths, launch: Launch): Promise<string> {
  if (process.platform === "darwin") {
    await writeDurably(agentOf(paths), launchAgent(launch));
    return `It starts again at each login (${agentOf(paths)}).`;
  }
  if (process.platform !== "linux")
    return "To start it again after a reboot, have your system run `stillroom up` at login.";
  await writeDurably(unitOf(paths), systemdUnit(launch));
  await makeFolder(dirname(linkOf(paths)));
  await rm(linkOf(paths), { force: true });
  await symlink(unitOf(paths), linkOf(paths));
  return existsSync("/run/systemd/system")
    ? `It starts again at each login (${unitOf(paths)}). To start it at boot, run \`loginctl enable-linger\` once.`
    : "systemd is not running here, so have your system run `stillroom up` after a reboot.";
}

export async function disableAutostart(paths: Paths): Promise<void> {
  for (const path of [linkOf(paths), unitOf(paths), agentOf(paths)]) await rm(path, { force: true });
}

function systemdUnit({ start, stop, variables }: Launch): string {
  const quoted = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");
  const command = (words: string[]): string => words.map((word) => quoted(word).split("$").join("$$")).join(" ");
  return `[Unit]
Description=Stillroom

[Service]
Type=oneshot
RemainAfterExit=yes
Environment=${Object.entries(variables)
    .map(([name, value]) => quoted(`${name}=${value}`))
    .join(" ")}
ExecStart=${command(start)}
ExecStop=${command(stop)}

[Install]
WantedBy=default.target
`;
}

function launchAgent({ start, variables }: Launch): string {
  const string = (text: string): string => `<string>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>stillroom</string>
  <key>ProgramArguments</key><array>${start.map(string).join("")}</array>
  <key>EnvironmentVariables</key><dict>${Object.entries(variables)
    .map(([name, value]) => `<key>${name}</key>${string(value)}`)
    .join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict></plist>
`;
}
