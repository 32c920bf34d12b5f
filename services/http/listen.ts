import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, StillroomError } from "../../notes/errors.js";

export interface Listener {
  url: string;
  close(): Promise<void>;
}

const DRAIN_MS = 1000;

/** Serves an app. `setting` is what the user would change if the port cannot be had. */
export async function listen(
  app: { fetch(request: Request, bindings: unknown): Response | Promise<Response> },
  { host, port, setting }: { host: string; port: number; setting: string },
): Promise<Listener> {
  const server = createServer(getRequestListener(app.fetch));
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const reason =
      codeOf(cause) === "EADDRINUSE" ? "it is in use. Stop what is using it" : `${messageOf(cause)}. Check server.host`;
    throw new StillroomError(
      "port_in_use",
      `Cannot listen on port ${port}: ${reason}, or set ${setting} in config.yaml.`,
      { cause },
    );
  });
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "[::1]" }[host] ?? (host.includes(":") ? `[${host}]` : host);
  return {
    url: `http://${reachable}:${(server.address() as AddressInfo).port}`,
    async close() {
      const cutOff = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearTimeout(cutOff);
    },
  };
}
