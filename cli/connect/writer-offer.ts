import { findAgent, WRITER_AGENTS } from "../../models/write/agent.js";
import type { Settings } from "../../notes/settings/load.js";
import { WRITER_AGENT_NAMES, type WriterAgentName } from "../../notes/settings/models.js";
import type { Confirm } from "../confirm.js";
import { setSettings } from "../edit/settings.js";

/** A model that could read sessions and write their lessons, if the person agreed. */
export interface WriterOffer {
  /** Names it within a sentence. */
  who: string;
  /** The agent that would become the writer. Unset when settings name one already. */
  agent?: WriterAgentName;
}

const describeAgent = (name: WriterAgentName, model = WRITER_AGENTS[name].defaultModel): string =>
  `${WRITER_AGENTS[name].title} (${model}, on your account)`;

/** The writer that settings name, in words. */
export function describeWriter({ writer: { agent, command, url, model } }: Settings): string | undefined {
  if (agent) return describeAgent(agent, model);
  if (command) return `the command \`${command[0]}\``;
  if (url) return `the server at ${new URL(url).origin}`;
  return model && `${model}, on this machine`;
}

/** Undefined when sessions are read already, are a server's to read, or there is no model to offer. */
export function writerOffer(settings: Settings, preferred?: string): WriterOffer | undefined {
  if (settings.env.STILLROOM_URL) return undefined;
  const who = describeWriter(settings);
  if (who) return settings.promote.readSessions ? undefined : { who };
  const installed = WRITER_AGENT_NAMES.filter((name) => findAgent(name, settings));
  const agent = installed.find((name) => name === preferred) ?? installed[0];
  return agent && { who: describeAgent(agent), agent };
}

/** Says what would be sent, to whom and at what cost, and turns it on only after a yes. */
export async function makeOffer(
  settings: Settings,
  { who, agent }: WriterOffer,
  print: (...lines: string[]) => void,
  confirm: Confirm,
): Promise<void> {
  const { estimateBacklog } = await import("../../promoters/lessons/estimate.js");
  const { sessions, tokens } = await estimateBacklog(settings);
  const rounded = (count: number): string => count.toLocaleString("en", { maximumSignificantDigits: 2 });
  const backlog = sessions > 0 ? `${sessions} so far, about ${rounded(tokens)} tokens` : "none so far";
  print(
    "",
    "A model can read each finished session and write down its lessons. Without one, only what you state as a rule is kept as one.",
    `  Read by:  ${who}`,
    "  Sent:     what you and the agent said, and the commands that failed, with secrets masked; also notes",
    "            that it compares or sums up. That covers every agent and every project, except those in",
    "            promote.exclude and promote.excludeAgents.",
    `  Sessions: ${backlog}. Newest first, at most ${settings.promote.dailyTokens.toLocaleString("en")} tokens a day.`,
  );
  if (!(await confirm("Let it read your sessions?"))) {
    return print("No session is sent. `stillroom connect AGENT --read-sessions` turns it on later.");
  }
  await setSettings(settings.paths, { ...(agent && { "writer.agent": agent }), "promote.readSessions": true });
  print(`Sessions will be read. To stop that, set promote.readSessions to false in ${settings.paths.config}.`);
}
