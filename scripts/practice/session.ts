// `session PROMPT [REPLY [PROMPT …]]` stands in for Claude Code in the practice shell. It runs the hooks that `connect`
// put in its settings, prints what they would tell the model, and leaves a transcript of the words that it was given.
import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { resolvePaths } from "../../notes/paths.js";
import { writeDurably } from "../../notes/write.js";
import { createClient } from "../../sdk/client/index.js";
import { readAddress } from "../../services/address.js";

/** Long enough to fetch the embedding model. */
const EMBEDDING_WAIT_MS = 60_000;

const handlersSchema = z.array(z.object({ hooks: z.array(z.object({ command: z.string() })) }));
const settingsSchema = z.object({ hooks: z.record(z.string(), handlersSchema).default({}) });
const outputSchema = z.object({ hookSpecificOutput: z.object({ additionalContext: z.string() }).optional() });

const paths = resolvePaths(process.env);
const cwd = process.cwd();
const sessionId = randomUUID();
const transcript = join(paths.claude, "projects", cwd.replace(/[^A-Za-z0-9]/g, "-"), `${sessionId}.jsonl`);

/** Real sessions are minutes apart, which gives new notes time to be embedded. */
async function untilEmbedded(): Promise<void> {
  const client = createClient({ url: readAddress(paths)?.url });
  const deadline = Date.now() + EMBEDDING_WAIT_MS;
  while (Date.now() < deadline) {
    const { indexes } = await client.status({});
    if (indexes.every(({ lag, problem }) => lag === 0 || problem)) return;
    await sleep(200);
  }
}

function runHooks(event: string, fields: Record<string, string>): void {
  const path = join(paths.claude, "settings.json");
  const { hooks } = settingsSchema.parse(existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});
  const input = JSON.stringify({ session_id: sessionId, transcript_path: transcript, cwd, ...fields });
  for (const { command } of (hooks[event] ?? []).flatMap((group) => group.hooks)) {
    const output = outputSchema.parse(JSON.parse(execSync(command, { input, encoding: "utf8" }) || "{}"));
    if (output.hookSpecificOutput) console.log(output.hookSpecificOutput.additionalContext);
  }
}

const turns = process.argv.slice(2);
if (turns.length === 0) {
  console.error('Usage: session "what you say" ["what the agent answers" ...]');
  process.exit(2);
}

await untilEmbedded();
runHooks("SessionStart", { source: "startup" });
const records: string[] = [];
let parentUuid: string | undefined;
for (const [index, text] of turns.entries()) {
  const role = index % 2 === 0 ? "user" : "assistant";
  console.log(`${role === "user" ? "You" : "Agent"}: ${text}`);
  if (role === "user") runHooks("UserPromptSubmit", { prompt: text });
  const uuid = randomUUID();
  const timestamp = new Date().toISOString();
  const message = { role, content: [{ type: "text", text }] };
  records.push(`${JSON.stringify({ type: role, uuid, parentUuid, sessionId, cwd, timestamp, message })}\n`);
  parentUuid = uuid;
}
await writeDurably(transcript, records.join(""));
