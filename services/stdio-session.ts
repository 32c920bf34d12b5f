import { once } from "node:events";
import { finished } from "node:stream/promises";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { StillroomError } from "../notes/errors.js";
import { currentOpening } from "./stdio-front.js";

/**
 * Answers until the input closes. After a message that overflows its buffer, the transport pauses the input for good.
 * That throws here, so that the process ends and its client can start another.
 */
export async function answerOverStdio(makeServer: Parameters<typeof serveStdio>[0]): Promise<void> {
  const opening = currentOpening();
  opening?.stop();
  const input = opening?.input ?? process.stdin;
  const transport = new StdioServerTransport(input);
  const send = transport.send.bind(transport);
  transport.send = async (message) =>
    "method" in message || !opening?.answered.delete(message.id) ? send(message) : undefined;

  let failure: Error | undefined;
  const server = serveStdio(makeServer, { transport, onerror: (error) => (failure = error) });
  await Promise.race([finished(input), once(input, "pause")]).catch(() => {});
  await server.close();
  if (failure && !input.readableEnded)
    throw new StillroomError("invalid_input", `The MCP session cannot go on: ${failure.message}.`);
}
