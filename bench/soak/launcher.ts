import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT } from "../../notes/command.js";
import type { Life, Reply, Report } from "./life.js";

/** Needs a C compiler, and the headers that come with Node. */
export function compileFork(folder: string): string {
  const [addon, headers] = [join(folder, "fork.node"), join(dirname(process.execPath), "../include/node")];
  execFileSync("cc", ["-shared", "-fPIC", "-I", headers, "-o", addon, join(PACKAGE_ROOT, "bench/soak/fork.c")]);
  return addon;
}

export interface Launcher {
  /** Resolves when the life's process has ended. It is a fault if anything but its kill ended it. */
  live(home: string, life: Life): Promise<{ replies: Reply[]; fault?: string }>;
  stop(): Promise<void>;
}

export function startLauncher(addon: string, warmUpHome: string): Launcher {
  // A forked process has only the thread that forked it, so V8 must not count on its helpers.
  const args = ["--single-threaded", "--expose-gc", fileURLToPath(new URL("parent.js", import.meta.url)), addon];
  const parent = spawn(process.execPath, args, { env: { HOME: warmUpHome }, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: parent.stdout })[Symbol.asyncIterator]();
  return {
    async live(home, life) {
      parent.stdin.write(`${JSON.stringify({ home, life })}\n`);
      const replies: Reply[] = [];
      let fault: string | undefined = "its process died by itself";
      for (;;) {
        const { value, done } = await lines.next();
        if (done) throw new Error("The process that forks the lives has ended.");
        const report: Report = JSON.parse(value);
        if (report === "ended")
          return { replies, fault: fault && `${JSON.stringify(life.tasks[replies.length])}: ${fault}` };
        if (report === "killed") fault = undefined;
        else if ("failed" in report) fault = report.failed;
        else replies.push(report);
      }
    },
    async stop() {
      parent.stdin.end();
      await once(parent, "exit");
    },
  };
}
