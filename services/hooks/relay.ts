import { type IncomingMessage, request } from "node:http";
import { type Address, KEY_HEADER } from "../address.js";
import type { Reply } from "./agents/agent.js";
import type { Invocation } from "./invocation.js";

/** Has the running service read the agent's input. It has loaded already what a command would have to load for that. */
export async function relay({ url, key }: Address, { event, agent, json, env }: Invocation): Promise<Reply> {
  const query = new URLSearchParams({ CLAUDE_PROJECT_DIR: env.CLAUDE_PROJECT_DIR ?? "", PWD: process.cwd() });
  const options = { method: "POST", headers: { [KEY_HEADER]: key, "content-type": "application/json" }, agent: false };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${url}/hooks/relay/${agent}/${event}?${query}`, options, resolve).on("error", reject).end(json);
  });
  const { context, warning, error } = JSON.parse(Buffer.concat(await response.toArray()).toString());
  if (error) throw new Error(error.message);
  return { context, warning };
}
