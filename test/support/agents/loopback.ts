import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll } from "vitest";

const UNSHARE = ["unshare", "--map-root-user", "--net"] as const;

export const CAN_ISOLATE = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "ip", "link", "set", "lo", "up"]).status === 0;

const bridges: Server[] = [];
afterAll(() => {
  for (const bridge of bridges) bridge.close();
});

/**
 * A network namespace with nothing but loopback, on which only the allowed ports answer. Each port is carried into it
 * through a socket file in `folder`, since files are shared with the namespace and ports are not.
 */
export function loopbackOnly(folder: string) {
  mkdirSync(folder, { recursive: true });
  return {
    /** The words that go before a command to run it there. */
    prefix: [...UNSHARE, process.execPath, join(import.meta.dirname, "inside-namespace.mjs"), folder],
    /** Lets commands that start from now on reach the port of this loopback address. */
    async allow(url: string) {
      const { port } = new URL(url);
      const bridge = createServer((inner) => pipeline(inner, connect(Number(port), "127.0.0.1"), inner, () => {}));
      bridges.push(bridge);
      await once(bridge.listen(join(folder, port)), "listening");
    },
  };
}
