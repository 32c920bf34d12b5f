import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { messageOf } from "../../notes/errors.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { isTurnedOff } from "../../services/hooks/events.js";
import { BIN, shellLine, shellWords } from "../../services/install.js";
import { type Agent, agentsOf } from "../connect/agents.js";
import { filesOf } from "../connect/entries.js";
import { AGENT_NAMES, type AgentName } from "../connect/names.js";
import { valueAt } from "../edit/format.js";
import { readExactly } from "../edit/text-file.js";
import { type Finding, fault, ok, warning } from "./finding.js";

/** Whether each connected agent has its server and all its hooks, and whether what they run is still there. */
export async function checkAgents(env: Environment): Promise<Finding[]> {
  const agents = agentsOf(resolvePaths(env), env);
  const checking = AGENT_NAMES.map((name) =>
    checkAgent(name, agents[name]).catch((error) => [
      warning(`${agents[name].title}'s settings cannot be read: ${messageOf(error).split("\n")[0]}.`, "Correct them."),
    ]),
  );
  const findings = (await Promise.all(checking)).flat();
  if (findings.length === 0)
    return [warning("No agent is connected.", `Run \`stillroom connect ${AGENT_NAMES.join("|")}\`.`)];
  return isTurnedOff(env) ? [...findings, warning("STILLROOM_DISABLE turns the hooks off.", "Unset it.")] : findings;
}

async function checkAgent(name: AgentName, agent: Agent): Promise<Finding[]> {
  const entries: { label: string; command?: string; isAbsent: boolean }[] = [];
  let hooksAreOff = false;
  for (const file of filesOf(agent, [])) {
    const data = file.format.parse((await readExactly(file.path)) ?? "");
    hooksAreOff ||= valueAt(data, ["disableAllHooks"]) === true;
    for (const { label, find, addition } of file.entries)
      entries.push({ label, command: find(data)?.command, isAbsent: !find(data) && addition(data) !== undefined });
  }
  const commands = entries.flatMap(({ command }) => command ?? []);
  if (commands.length === 0) return [];
  const fix = `Run \`stillroom connect ${name}\`.`;
  const paths = commands.flatMap(shellWords).map((word) => word.replace(/^--env-file=/, ""));
  const gone = paths.find((path) => isAbsolute(path) && !existsSync(path));
  const absent = entries.filter(({ isAbsent }) => isAbsent).map(({ label }) => label);
  if (gone) return [fault(`${agent.title} runs ${gone}, which is no longer there.`, fix)];
  if (absent.length > 0) return [fault(`${agent.title} lacks its ${absent.join(", ")}.`, fix)];
  if (hooksAreOff) return [warning(`${agent.title} has disableAllHooks set.`, `Take it out of ${agent.hooks}.`)];
  const isThisCopy = commands.every((command) =>
    [process.execPath, BIN].every((path) => command.includes(shellLine([path]))),
  );
  if (!isThisCopy)
    return [warning(`${agent.title} runs another Node or another copy of Stillroom than this one.`, fix)];
  return [ok(`${agent.title} has the MCP server${agent.hooks ? " and the hooks" : ""}.`)];
}
