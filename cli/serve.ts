import { once } from "node:events";
import { Argument, type Command } from "commander";
import { StillroomError } from "../notes/errors.js";
import { SERVER_NAMES, SERVICE_NAMES, type ServiceName } from "../services/names.js";
import { columns } from "./format.js";
import type { Terminal } from "./terminal.js";

/** Work that is killed can simply be done again, so nothing is worth a longer wait. */
const STOP_MS = 4000;

export function addServeCommands(program: Command, terminal: Terminal): void {
  program
    .command("serve")
    .summary("run all five services, or one")
    .addArgument(new Argument("[service]", "only this one").choices(SERVICE_NAMES))
    .option("--demo", "run on a small made-up sample, in a temporary folder")
    .option(
      "--compat <names>",
      "also answer as these systems, on their ports: loop-memory, memforge, memory-core",
      (names: string) => names.split(","),
    )
    .action(async (service: ServiceName | undefined, flags: { demo?: boolean; compat?: string[] }) => {
      const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
      const [{ serve }, { openLog }] = await Promise.all([
        import("../services/serve.js"),
        import("../services/log.js"),
      ]);
      const demo = flags.demo ? await (await import("./demo/demo.js")).prepareDemo(terminal.env) : undefined;
      const running = await serve(
        demo?.settings ?? (await terminal.settings()),
        openLog(),
        service && [service],
        flags.compat,
      );
      terminal.print({}, running.urls, formatUrls);
      if (demo) terminal.print({}, running.urls, demo.suggestions);
      if (!demo && terminal.env.STILLROOM_URL && (service ?? "scheduler") === "scheduler")
        void (await import("../services/keepers/outbox.js")).keepOutbox(running.indexes.settings, openLog());
      // PM2 waits for this.
      process.send?.("ready");
      await stopped;
      setTimeout(() => process.exit(), STOP_MS).unref();
      await running.stop();
      process.exit();
    });

  program
    .command("mcp")
    .summary("serve one MCP server over stdio")
    .addArgument(new Argument("[server]", "which one").choices(SERVER_NAMES).default("memory"))
    .option("--compat <name>", "serve another system's tools in their place")
    .action(async (name: (typeof SERVER_NAMES)[number], { compat }: { compat?: string }) => {
      const server = (await import("../notes/remote.js")).serverOf(terminal.env);
      if (compat && server)
        throw new StillroomError("invalid_input", "--compat serves this machine's memory. Unset STILLROOM_URL.");
      if (compat) {
        const { settings, tools } = await (await import("../compat/stdio.js")).dialectOverStdio(
          await terminal.settings(),
          compat,
        );
        await (await import("../services/stdio.js")).serveOverStdio(settings, "memory", tools);
      } else if (server) await (await import("../services/relay.js")).relayOverStdio(server, name, terminal.env);
      else await (await import("../services/stdio.js")).serveOverStdio(await terminal.settings(), name);
      process.exit();
    });
}

function formatUrls(urls: Record<string, string>): string {
  const rows = Object.entries(urls).map(([name, url]) => [
    `  ${name}`,
    SERVER_NAMES.some((ours) => ours === name) ? `${url}/mcp` : url,
    name === "memory" ? `API and dashboard: ${url}/` : "",
  ]);
  return rows.length > 0 ? `Stillroom is serving.\n${columns(rows)}` : "Stillroom is running its jobs on schedule.";
}
