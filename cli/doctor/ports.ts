import { once } from "node:events";
import { createServer } from "node:net";
import { codeOf, messageOf } from "../../notes/errors.js";
import { callRemote } from "../../notes/remote.js";
import type { Settings } from "../../notes/settings/load.js";
import { SERVER_NAMES } from "../../services/names.js";
import { findRemote } from "../../services/remote.js";
import { type Finding, fault, ok, warning } from "./finding.js";

const TIMEOUT_MS = 3000;

/** Whether this installation's services have their ports, or could get them. */
export async function checkPorts(settings: Settings): Promise<Finding[]> {
  const remote = findRemote({ ...settings.env, STILLROOM_TOKEN: undefined });
  const status = remote && (await callRemote(remote, "status", {}, TIMEOUT_MS).catch(() => undefined));
  const findings: Finding[] = [];
  for (const name of SERVER_NAMES.filter((name) => settings.ports[name] !== 0)) {
    const port = settings.ports[name];
    const refusal = await tryToListen(settings.server.host, port);
    if (!refusal && status)
      findings.push(
        warning(`The ${name} service is not on port ${port}.`, "Run `stillroom up`, which starts all anew."),
      );
    if (!refusal) continue;
    if (codeOf(refusal) !== "EADDRINUSE")
      findings.push(
        fault(
          `Port ${port} cannot be had: ${messageOf(refusal)}.`,
          `Change server.host or ports.${name} in config.yaml.`,
        ),
      );
    else if (!status || !(await isStillroom(remote.url, port)))
      findings.push(
        fault(
          `Port ${port} is taken, by another program or a service that is hung.`,
          `Stop that, or set ports.${name} in config.yaml.`,
        ),
      );
  }
  if (findings.length > 0) return findings;
  if (!status)
    return [
      warning(
        "The ports are free, but no service is running: no job runs, and prompts recall nothing.",
        "Run `stillroom up`.",
      ),
    ];
  return [ok(`The services answer at ${remote.url}.`)];
}

/** Resolves to the error, if there is one. */
async function tryToListen(host: string, port: number): Promise<unknown> {
  const server = createServer().listen(port, host);
  return once(server, "listening").then(
    () => void server.close(),
    (error: unknown) => error,
  );
}

async function isStillroom(memoryUrl: string, port: number): Promise<boolean> {
  const health = Object.assign(new URL("/health", memoryUrl), { port });
  const text = await fetch(health, { signal: AbortSignal.timeout(TIMEOUT_MS) }).then((reply) => reply.text(), String);
  return text.includes('"service"');
}
