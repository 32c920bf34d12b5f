import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createToken } from "../../access/tokens.js";
import { BIN, type Home, makeHome } from "./home.js";
import { mcpClient, served } from "./service.js";

/** Serves one dialect, and our own API beside it, on free ports. `ask` makes a request of the dialect. */
export async function servedAs(name: string, home: Home = makeHome()) {
  home.configure({ ...home.config(), compat: { dialects: [name], ports: { [name]: 0 } } });
  const running = await served(home, ["memory"]);
  const url = running.urls[name] as string;
  async function ask(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as any };
  }
  return { ...running, home, url, ask };
}

/** A real client of `stillroom mcp --compat NAME`. */
export function toolsOf(name: string, home: Home, env: Record<string, string> = {}) {
  const args = [BIN, "mcp", "--compat", name];
  return mcpClient(new StdioClientTransport({ command: process.execPath, args, env: { ...home.env, ...env } }));
}

/** The header of a new token, which may write unless the grant says otherwise. */
export async function bearer(home: Home, grant: Parameters<typeof createToken>[1]) {
  const { token } = await createToken(home.settings.paths, { access: "write", ...grant });
  return { authorization: `Bearer ${token}` };
}
