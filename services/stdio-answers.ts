import { writeFileSync } from "node:fs";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  InMemoryTransport,
  type JSONRPCMessage,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { SERVERS } from "../mcp/servers.js";
import { createServer, type ToolSet } from "../mcp/tool.js";
import { type Answers, answerKey, answersPath, type Request, VERSION_KEY } from "./stdio-front.js";

const CLIENT = { name: "build", version: "1" };
const _meta = { [VERSION_KEY]: "2026-07-28", [CLIENT_INFO_META_KEY]: CLIENT, [CLIENT_CAPABILITIES_META_KEY]: {} };

/** How a client of each protocol revision opens a session. */
const OPENINGS: Request[][] = [
  ...SUPPORTED_PROTOCOL_VERSIONS.map((protocolVersion) => [
    { method: "initialize", params: { protocolVersion, capabilities: {}, clientInfo: CLIENT } },
    { method: "tools/list" },
  ]),
  [
    { method: "server/discover", params: { _meta } },
    { method: "tools/list", params: { _meta } },
  ],
];

/** Run by the build: puts each opening to each real server, and saves the answers for `stdio-front.ts`. */
export async function recordAnswers(): Promise<void> {
  for (const [name, tools] of Object.entries(SERVERS)) {
    const answers = await Promise.all(OPENINGS.map((requests) => answersTo(tools, requests)));
    writeFileSync(answersPath(name), JSON.stringify(Object.assign({}, ...answers)));
  }
}

async function answersTo(tools: ToolSet, requests: Request[]): Promise<Answers> {
  const [client, transport] = InMemoryTransport.createLinkedPair();
  const server = serveStdio(() => createServer(tools, async () => undefined, console.error), { transport });
  const answers: Answers = {};
  for (const [id, request] of requests.entries()) {
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      client.onmessage = resolve;
      void client.send({ jsonrpc: "2.0", id, ...request } as JSONRPCMessage);
    });
    if (!("result" in reply)) throw new Error(`${tools.name} refused ${request.method}: ${JSON.stringify(reply)}`);
    answers[answerKey(request)] = reply.result;
  }
  await server.close();
  return answers;
}
