import { type Command, Option } from "commander";
import { oneLine, shorten } from "../notes/text.js";
import { call, type Result } from "./call.js";
import { localTime, printable } from "./format.js";
import { wholeNumber } from "./options.js";
import { type ProjectFlags, projectOrHere } from "./project-flags.js";
import type { Terminal } from "./terminal.js";

type Served = Result<"recalled">["sessions"][number];

const MOMENTS: Record<Served["moments"][number]["event"], string> = {
  "session-start": "At the start",
  "subagent-start": "To a subagent",
  prompt: "At a prompt",
  "before-tool": "Before an edit or a command",
  "after-failure": "After a failure",
};

export function addRecalledCommand(program: Command, terminal: Terminal): void {
  program
    .command("recalled")
    .summary("show what hooks gave a session, and why")
    .argument("[session]", "the agent's id for it, or how that starts (default: the latest)")
    .option("--project <name>", "a project's name or folder (default: the one that you are in)")
    .addOption(new Option("--everywhere", "every project").conflicts("project"))
    .option("--limit <count>", "how many sessions, at most 100", wholeNumber, 1)
    .option("--json", "print JSON")
    .action(async (sessionId: string | undefined, flags: ProjectFlags & { limit: number; json?: boolean }) => {
      const project = sessionId ? undefined : await projectOrHere(terminal, flags);
      const result = await call(terminal, "recalled", { sessionId, project, limit: flags.limit });
      const none = `No ${sessionId ? "such session" : "session"} was given anything${project ? ` in ${project}` : ""} in the last 30 days.`;
      terminal.print(flags, result, () => printable(result.sessions.map(describe).join("\n\n") || none));
    });
}

function describe({ sessionId, project, title, chars, moments }: Served): string {
  const heading = `${title ?? "Session"} (${[project, sessionId].filter(Boolean).join(", ")}): ${chars} characters`;
  const lines = moments.flatMap(({ time, event, items }) => [
    `\n${MOMENTS[event]}, ${localTime(time)}`,
    ...items.map(({ id, title, text, why }) => `  ${shorten(oneLine(text || title), 200)}\n    ${why} [${id}]`),
  ]);
  return [heading, ...lines].join("\n");
}
