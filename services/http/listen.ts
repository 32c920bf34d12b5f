import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { codeOf, messageOf, StillroomError } from "../../notes/errors.js";

export interface Listener {
  url: string;
  close(): Promise<void>;
}

const DRAIN_MS = 1000;
/** The path counts too, and the longest id takes 48 KiB there once it is percent-encoded. Node's default is 16 KiB. */
const MAX_HEADER_BYTES = 64 * 1024;

/** Serves an app. `setting` is what the user would change if the port cannot be had. */
export async function listen(
  app: { fetch(request: Request, bindings: unknown): Response | Promise<Response> },
  { host, port, setting }: { host: string; port: number; setting: string },
): Promise<Listener> {
  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, getRequestListener(app.fetch));
  server.on("clientError", refuse);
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

/** A request that Node cannot parse never reaches the app, and Node's own answer has no body to say why. */
function refuse(cause: Error, socket: Duplex): void {
  const answer = (status: string, code: string, message: string): void => {
    const body = JSON.stringify({ error: { code, message } });
    const headers = ["Connection: close", "Content-Type: application/json", `Content-Length: ${body.length}`];
    if (socket.writable) socket.write([`HTTP/1.1 ${status}`, ...headers, "", body].join("\r\n"));
  };
  const fault = String(codeOf(cause));
  if (fault === "HPE_HEADER_OVERFLOW") {
    const message = `A path and headers may take ${MAX_HEADER_BYTES} bytes. POST the request instead.`;
    answer("431 Request Header Fields Too Large", "too_large", message);
  } else if (fault.startsWith("HPE_")) {
    answer("400 Bad Request", "invalid_input", "The request is not valid HTTP.");
  }
  socket.destroy();
}
