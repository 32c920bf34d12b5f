import { findAgent, WRITER_AGENTS } from "../../models/write/agent.js";
import type { Settings } from "../../notes/settings/load.js";
import { describeWriter } from "../connect/writer-offer.js";
import { type Finding, ok, warning } from "./finding.js";

/** Whether the writer that settings name is there, and may read sessions. It asks the model nothing. */
export async function checkWriter(settings: Settings): Promise<Finding[]> {
  const who = describeWriter(settings);
  const { agent } = settings.writer;
  const { readSessions } = settings.promote;
  const fix = "Run `stillroom connect AGENT --read-sessions`";
  if (!who) {
    return readSessions
      ? [warning("promote.readSessions is on, but no writer is set.", `${fix}, or set one in config.yaml.`)]
      : [ok("No model reads sessions. `stillroom connect AGENT` offers one.")];
  }
  if (agent && !findAgent(agent, settings)) {
    const { title, program } = WRITER_AGENTS[agent];
    return [
      warning(`${title} is the writer, but \`${program}\` is not on PATH.`, "Install it, or change writer.agent."),
    ];
  }
  if (readSessions) return [ok(`Sessions are read by ${who}.`)];
  const message = `The writer is ${who}. It reads no session, and so writes no lessons, until you agree.`;
  return [warning(message, `${fix}, or set promote.readSessions to true.`)];
}
