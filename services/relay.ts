import { z } from "zod";
import { SERVERS, type ServerName } from "../mcp/servers.js";
import { createServer, type Runner, type Tool } from "../mcp/tool.js";
import { messageOf, StillroomError } from "../notes/errors.js";
import type { Environment } from "../notes/paths.js";
import { callRemote, type Remote } from "../notes/remote.js";
import { VERSION } from "../notes/version.js";
import { openLog } from "./log.js";
import { inWorkingFolder } from "./stdio-folder.js";
import { answerOverStdio } from "./stdio-session.js";

/** Under the 60 s after which agents give up, so that they are told why. */
const TIMEOUT_MS = 45_000;

/**
 * Serves another machine's tools over stdio until the input closes. They are listed from here, so a session that starts
 * while that server is away has them once it is back.
 */
export function relayOverStdio(remote: Remote, name: ServerName, env: Environment): Promise<void> {
  const run = inWorkingFolder(runOn(remote, name), env);
  return answerOverStdio(() => createServer(SERVERS[name], run, openLog().error));
}

/** Runs the tools of one of that machine's servers. */
export function runOn(remote: Remote, name: ServerName): Runner {
  return (tool, input) =>
    tool.api ? callRemote(remote, tool.api.name, input, TIMEOUT_MS) : callOverMcp(remote, name, tool, input);
}

/** For a tool that has no route in the API. */
async function callOverMcp(
  { url, headers }: Remote,
  server: ServerName,
  tool: Tool,
  input: Record<string, unknown>,
): Promise<unknown> {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const [name = ""] = Object.entries(SERVERS[server].tools).find(([, other]) => other === tool) ?? [];
  const client = new Client({ name: "stillroom", version: VERSION });
  const options = { signal: AbortSignal.timeout(TIMEOUT_MS) };
  const { isError, content, structuredContent } = await client
    .connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp/${server}`), { requestInit: { headers } }), options)
    .then(() => client.callTool({ name, arguments: input }, options))
    .catch((cause: unknown) => {
      throw new StillroomError("unavailable", `Stillroom at ${url} did not answer (${messageOf(cause)}).`, { cause });
    })
    .finally(() => client.close());
  if (isError)
    throw new StillroomError(
      "unavailable",
      content.map((block) => (block.type === "text" ? block.text : "")).join("\n"),
    );
  return tool.operation.output instanceof z.ZodArray ? Object(structuredContent).result : structuredContent;
}
