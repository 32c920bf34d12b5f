import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll } from "vitest";
import type { ServiceName } from "../../services/names.js";
import { serve } from "../../services/serve.js";
import type { Home } from "./home.js";

const closers: (() => Promise<unknown>)[] = [];
afterAll(async () => {
  for (const close of closers.reverse()) await close();
});

/** Settings that let the system choose every port. */
export const ANY_PORTS = { ports: { metadata: 0, fulltext: 0, semantic: 0, memory: 0 } };

export { freePort } from "../../bench/support/processes.js";

/** Serves a home in this process, on free ports or those given, and with no scheduler, until the test file ends. */
export async function served(
  home: Home,
  services: ServiceName[] = ["metadata", "fulltext", "semantic", "memory"],
  ports = {},
) {
  const logged: string[] = [];
  const note = (line: unknown) => void logged.push(String(line));
  // Stated in the file, or the service would reload its settings at once.
  home.configure({ ...home.config(), ports: { ...ANY_PORTS.ports, ...ports } });
  const running = await serve(home.settings, { info: note, warn: note, error: note }, services);
  let stopping: Promise<void> | undefined;
  const stop = () => {
    stopping ??= running.stop();
    return stopping;
  };
  closers.push(stop);
  await running.indexes.refresh();
  /** Calls an operation over HTTP. */
  async function post(operation: string, body: unknown = {}, headers: Record<string, string> = {}) {
    const response = await fetch(`${running.urls.memory}/api/v1/${operation}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json()) as any };
  }
  return { ...running, stop, logged, post };
}

/** A real MCP client, whose `call` gives a tool's structured result, its text and whether it failed. */
export async function mcpClient(to: string | Parameters<Client["connect"]>[0], token?: string) {
  const client = new Client({ name: "test", version: "1" });
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  await client.connect(
    typeof to === "string" ? new StreamableHTTPClientTransport(new URL(`${to}/mcp`), { requestInit: { headers } }) : to,
  );
  closers.push(() => client.close());
  async function call(name: string, input: Record<string, unknown> = {}) {
    const result = await client.callTool({ name, arguments: input });
    const texts = result.content.flatMap((block) => (block.type === "text" ? block.text : []));
    return { data: result.structuredContent as any, text: texts.join("\n"), isError: result.isError === true };
  }
  return { client, call };
}
