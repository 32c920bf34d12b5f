import { hasPlugin } from "../../notes/agent-plugin.js";
import { type AgentName, FOLDER_VARIABLE } from "../../notes/agents.js";
import { StillroomError } from "../../notes/errors.js";
import { type Environment, resolvePaths } from "../../notes/paths.js";
import { serverOf } from "../../notes/remote.js";
import { writeDurably } from "../../notes/write.js";
import { timeoutMsOf } from "../../services/hooks/events.js";
import { BIN } from "../../services/install.js";
import { isLink, readExactly, refuseIfReadOnly, replaceText } from "../edit/text-file.js";
import { type Agent, agentsOf } from "./agents.js";
import { filesOf } from "./entries.js";
import { missingPaths, removeMade } from "./made.js";
import { livePostAddress } from "./posting.js";
import { allReceipts, connectionOf, type Receipt } from "./receipt.js";
import { containersIn, withEntries, withoutEntries } from "./rewrite.js";

export interface Plan {
  agent: Agent;
  /** What would happen to each file. */
  files: { path: string; steps: string[] }[];
  isChange: boolean;
  apply(): Promise<void>;
}

interface FileChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
  steps: string[];
}

/** An agent may start its servers and hooks with little of the shell's environment, so these are kept for it. */
const isCarried = (name: string): boolean =>
  /^STILLROOM_(?:URL|TOKEN|MODELS|HOOK_TIMEOUT_MS)$/.test(name) || FOLDER_VARIABLE.test(name);

/** Works out what connecting would change. Nothing is written before `apply`. Without `http`, every hook is a command. */
export async function planConnect(env: Environment, name: AgentName, { http = true } = {}): Promise<Plan> {
  serverOf(env);
  const paths = resolvePaths(env);
  const agent = agentsOf(paths, env)[name];
  // With both, every hook would run twice.
  if (hasPlugin(paths, name)) return planOf(agent, [], async () => {});
  const { receipt, receiptPath, variablesPath } = await connectionOf(paths, name, agent);
  const variables = await variablesFile(variablesPath, env);
  const launch = [process.execPath, ...(variables.after ? [`--env-file=${variables.path}`] : []), BIN];
  const changes = [variables];
  const timeoutMs = env.STILLROOM_HOOK_TIMEOUT_MS ? timeoutMsOf(env) : undefined;
  const postTo = http && name === "claude-code" ? await livePostAddress(env) : undefined;
  for (const file of filesOf(agent, launch, { timeoutMs, postTo })) {
    const before = await readExactly(file.path);
    const { text, steps } = withEntries(file, before ?? file.blank ?? "");
    const bare = withoutEntries(file, before ?? file.blank ?? "", receipt.containers[file.path]).text;
    receipt.containers[file.path] = containersIn(file, bare);
    changes.push({ path: file.path, before, after: text, steps });
  }
  const others = await allReceipts(paths);
  // Whichever agent is removed last takes with it the folders that they share.
  const written = [receiptPath, ...changes.map(({ path }) => path)];
  const shared = others.flatMap(({ made }) => made).filter((path) => written.some((one) => one.startsWith(path)));
  receipt.made = [...new Set([...receipt.made, ...shared, ...written.flatMap(missingPaths)])];
  return planOf(agent, changes, async () => {
    await writeDurably(receiptPath, JSON.stringify(receipt));
    await applyChanges(changes, receipt);
  });
}

/** Works out how to undo `planConnect`, around whatever the user has changed since. */
export async function planRemove(env: Environment, name: AgentName): Promise<Plan> {
  const paths = resolvePaths(env);
  const agent = agentsOf(paths, env)[name];
  const { receipt, receiptPath, variablesPath } = await connectionOf(paths, name, agent);
  const changes: FileChange[] = [];
  for (const file of filesOf(agent, [])) {
    const before = await readExactly(file.path);
    const { text, steps } = withoutEntries(file, before ?? "", receipt.containers[file.path]);
    // Deleting a link would leave the entries in the file that it leads to.
    const isOurs = (file.isOwn && steps.length > 0) || (receipt.made.includes(file.path) && !isLink(file.path));
    const isGone = before === undefined || (isOurs && text === (file.blank ?? ""));
    // An agent cannot parse an empty file, so one that must stay is left as if no receipt were kept.
    const isEmptied = receipt.made.includes(file.path) && text === "";
    const left = isEmptied ? withoutEntries(file, before ?? "").text : text;
    changes.push({ path: file.path, before, after: isGone ? undefined : left, steps });
  }
  changes.push(await variablesFile(variablesPath, {}));
  return planOf(agent, changes, async () => {
    await applyChanges(changes, receipt);
    await removeMade(receiptPath, receipt.made);
  });
}

async function planOf(agent: Agent, changes: readonly FileChange[], apply: Plan["apply"]): Promise<Plan> {
  // Asked of every file first, so that no agent is left with only some of its entries.
  for (const { path, before, after } of changes)
    if (after !== undefined && after !== before) await refuseIfReadOnly(path);
  const files = changes.filter(({ steps }) => steps.length > 0).map(({ path, steps }) => ({ path, steps }));
  return { agent, files, isChange: changes.some(({ before, after }) => before !== after), apply };
}

async function applyChanges(changes: readonly FileChange[], { made }: Receipt): Promise<void> {
  for (const { path, before, after } of changes.filter(({ before, after }) => before !== after)) {
    await (after === undefined ? removeMade(path, made) : replaceText(path, before, after));
  }
}

/** A private file for Node's `--env-file`, so that a token is in no agent's settings and on no command line. */
async function variablesFile(path: string, env: Environment): Promise<FileChange> {
  const names = Object.keys(env)
    .filter((name) => isCarried(name) && env[name])
    .sort();
  const lines = names.map((name) => {
    const quote = ["'", "`"].find((quote) => !env[name]?.includes(quote));
    if (!quote) throw new StillroomError("invalid_settings", `${name} holds both ' and \`, so it cannot be passed on.`);
    return `${name}=${quote}${env[name]}${quote}\n`;
  });
  const [before, after] = [await readExactly(path), lines.join("") || undefined];
  return {
    path,
    before,
    after,
    steps: before === after ? [] : [after ? `+ variables: ${names.join(", ")}` : "- variables"],
  };
}
