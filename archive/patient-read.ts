import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";

/** Prints each file as one line of base64, or `-` if it cannot be read. For a folder it prints the name of one entry. */
const READER = `
  const { opendirSync, readFileSync } = require("node:fs");
  require("node:stream/consumers").json(process.stdin).then(async (paths) => {
    for (const path of paths) {
      let line = "-";
      try {
        const content = path.endsWith("/") ? opendirSync(path).readSync()?.name : readFileSync(path);
        line = Buffer.from(content ?? "").toString("base64");
      } catch {}
      await new Promise((sent) => process.stdout.write(line + "\\n", sent));
    }
  });`;

/** A reader that was given up on, and that the kernel has not let die yet. */
let stuck: ChildProcess | undefined;

/**
 * Reads files of the share in a child process, and throws `unavailable` when it falls silent. A call on a hung mount
 * cannot be cancelled, so in this process it would hold for good one of the few threads that every query needs.
 * A path that ends in a slash is a folder, and gives no bytes if it is empty.
 */
export async function readPatiently(settings: Settings, paths: readonly string[]): Promise<(Buffer | undefined)[]> {
  const { timeoutSeconds } = settings.archive;
  const hung = new StillroomError(
    "unavailable",
    `The archive at ${settings.paths.archive} did not answer within ${timeoutSeconds} s. Check its mount.`,
  );
  if (stuck && stuck.exitCode === null && stuck.signalCode === null) throw hung;
  const child = spawn(process.execPath, ["-e", READER], { stdio: ["pipe", "pipe", "ignore"], env: {} });
  const lines = createInterface({ input: child.stdout });
  const timer = setTimeout(() => lines.close(), timeoutSeconds * 1000);
  child.on("error", () => lines.close());
  child.stdin.on("error", () => lines.close()).end(JSON.stringify(paths));
  const contents: (Buffer | undefined)[] = [];
  for await (const line of lines) {
    contents.push(line === "-" ? undefined : Buffer.from(line, "base64"));
    timer.refresh();
  }
  clearTimeout(timer);
  if (contents.length === paths.length) return contents;
  stuck = child;
  child.kill("SIGKILL");
  child.stdout.destroy();
  child.unref();
  throw hung;
}
