import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { hasPlugin } from "../../notes/agent-plugin.js";
import { AGENT_NAMES, type AgentName } from "../../notes/agents.js";
import { messageOf } from "../../notes/errors.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { isTurnedOff } from "../../services/hooks/events.js";
import { BIN, shellLine, shellWords } from "../../services/install.js";
import { type Agent, agentsOf } from "../connect/agents.js";
import { filesOf } from "../connect/entries.js";
import { isPosted } from "../connect/hook-entries.js";
import { livePostAddress } from "../connect/posting.js";
import { valueAt } from "../edit/format.js";
import { readExactly } from "../edit/text-file.js";
import { skippedByCodex } from "./codex-trust.js";
import { type Finding, fault, ok, warning } from "./finding.js";

/** Memory works without the other hooks, which only serve it at more moments. */
const ESSENTIAL = /^(?:MCP|SessionStart|UserPromptSubmit|PreCompact|SessionEnd) /;

/** Whether each connected agent has its server and all its hooks, and whether what they run is still there. */
export async function checkAgents(env: Environment): Promise<Finding[]> {
  const agents = agentsOf(resolvePaths(env), env);
  const checking = AGENT_NAMES.map((name) =>
    checkAgent(env, name, agents[name]).catch((error) => [
      warning(`${agents[name].title}'s settings cannot be read: ${messageOf(error).split("\n")[0]}.`, "Correct them."),
    ]),
  );
  const findings = (await Promise.all(checking)).flat();
  if (findings.length === 0) return [warning("No agent is connected.", "Run `stillroom connect`.")];
  return isTurnedOff(env) ? [...findings, warning("STILLROOM_DISABLE turns the hooks off.", "Unset it.")] : findings;
}

async function checkAgent(env: Environment, name: AgentName, agent: Agent): Promise<Finding[]> {
  const entries: { label: string; target?: string; isAbsent: boolean }[] = [];
  let hooksAreOff = false;
  for (const file of filesOf(agent, [])) {
    const data = file.format.parse((await readExactly(file.path)) ?? "");
    hooksAreOff ||= valueAt(data, ["disableAllHooks"]) === true;
    for (const { label, find, addition, runsNothing } of file.entries)
      entries.push({
        label,
        target: runsNothing ? undefined : find(data)?.target,
        isAbsent: !find(data) && addition(data) !== undefined,
      });
  }
  const targets = entries.flatMap(({ target }) => target ?? []);
  if (hasPlugin(resolvePaths(env), name)) return [checkPlugin(env, name, agent, targets.length > 0)];
  if (targets.length === 0) return [];
  const [addresses, commands] = [targets.filter(isPosted), targets.filter((target) => !isPosted(target))];
  const fix = `Run \`stillroom connect ${name}\`.`;
  const paths = commands.flatMap(shellWords).map((word) => word.replace(/^--env-file=/, ""));
  const gone = paths.find((path) => isAbsolute(path) && !existsSync(path));
  if (gone) return [fault(`${agent.title} runs ${gone}, which is no longer there.`, fix)];

  const findings: Finding[] = [];
  const absent = entries.filter(({ isAbsent }) => isAbsent).map(({ label }) => label);
  if (absent.length > 0) {
    const report = absent.some((label) => ESSENTIAL.test(label)) ? fault : warning;
    findings.push(report(`${agent.title} lacks its ${absent.join(", ")}.`, fix));
  }
  if (hooksAreOff)
    findings.push(warning(`${agent.title} has disableAllHooks set.`, `Take it out of ${agent.hooks?.path}.`));
  const live = addresses.length > 0 ? await livePostAddress(env) : undefined;
  if (addresses.some((address) => !live || !address.startsWith(live))) {
    const message = `${agent.title} posts its hooks to ${new URL(addresses[0] ?? "").origin}, where no service takes them.`;
    findings.push(fault(message, `Run \`stillroom up\`, or \`stillroom connect ${name}\` to bring them up to date.`));
  }
  const skipped = name === "codex" ? await skippedByCodex(agent) : [];
  if (skipped.length > 0) {
    const message = `Codex skips these hooks, which are not trusted or are switched off: ${skipped.join(", ")}.`;
    findings.push(warning(message, "Start Codex, type /hooks, and trust them."));
  }
  const isThisCopy = commands.every((command) =>
    [process.execPath, BIN].every((path) => command.includes(shellLine([path]))),
  );
  if (!isThisCopy)
    findings.push(warning(`${agent.title} runs another Node or another copy of Stillroom than this one.`, fix));
  return findings.length > 0
    ? findings
    : [ok(`${agent.title} has the MCP server${agent.hooks || agent.plugin ? " and the hooks" : ""}.`)];
}

function checkPlugin(env: Environment, name: AgentName, { title }: Agent, isAlsoConnected: boolean): Finding {
  if (isAlsoConnected) {
    const message = `${title} has both the plugin and the entries of \`connect\`, so its hooks run twice.`;
    return warning(message, `Run \`stillroom connect ${name} --remove\`.`);
  }
  const isOnPath = (env.PATH ?? "").split(delimiter).some((folder) => folder && existsSync(join(folder, "stillroom")));
  return isOnPath
    ? ok(`${title} has the plugin.`)
    : fault(`${title}'s plugin runs \`stillroom\`, which is not on PATH.`, "Run `npm install -g .` in the clone.");
}
