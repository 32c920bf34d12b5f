// The inner half of loopback.ts: listens on each port that has a socket file in the folder, then runs the command.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";

const [folder, program, ...args] = process.argv.slice(2);
execFileSync("ip", ["link", "set", "lo", "up"]);
for (const port of readdirSync(folder)) {
  const server = createServer((inner) => pipeline(inner, connect(join(folder, port)), inner, () => {}));
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
}
const child = spawn(program, args, { stdio: "inherit" });
process.on("SIGTERM", () => child.kill());
const [status] = await once(child, "exit");
process.exit(status ?? 1);
