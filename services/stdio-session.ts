import { once } from "node:events";
import { finished } from "node:stream/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { StillroomError } from "../notes/errors.js";

/**
 * Answers until the input closes. After a message that overflows its buffer, the transport pauses the input for good.
 * That throws here, so that the process ends and its client can start another.
 */
export async function answerOverStdio(makeServer: Parameters<typeof serveStdio>[0]): Promise<void> {
  let failure: Error | undefined;
  const server = serveStdio(makeServer, { onerror: (error) => (failure = error) });
  await Promise.race([finished(process.stdin), once(process.stdin, "pause")]).catch(() => {});
  await server.close();
  if (failure && !process.stdin.readableEnded)
    throw new StillroomError("invalid_input", `The MCP session cannot go on: ${failure.message}.`);
}
