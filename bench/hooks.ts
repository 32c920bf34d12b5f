// Times each hook as an agent meets it, from the start of its process to the end. Usage: node dist/bench/hooks.js FOLDER_OF_NOTES
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withIndexes } from "../indexers/indexes.js";
import { loadSettings } from "../notes/settings/load.js";
import { writeDurably } from "../notes/write.js";
import { untilDigested } from "../services/hooks/digests.js";
import { BIN } from "../services/install.js";
import { percentile, table } from "./support/figures.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder of markdown notes.");
const home = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
const env = { HOME: home, STILLROOM_MODELS: process.env.STILLROOM_MODELS };
const { paths } = loadSettings(env);
await writeDurably(
  paths.config,
  "collections: { notes: { path: notes } }\nports: { metadata: 0, fulltext: 0, semantic: 0, memory: 0 }\nschedule: { digest: false, promote: false, distil: false, expire: false, archive: false }\n",
);
cpSync(folder, join(home, "notes"), { recursive: true });
// The start of a note is a prompt that should recall it.
const prompts = await withIndexes(loadSettings(env), async (indexes) => {
  await indexes.refresh();
  await indexes.semantic.catchUp();
  console.log(`${indexes.metadata.count()} notes`);
  return indexes.metadata
    .list({}, { limit: 100 })
    .map(({ row }) => indexes.metadata.sections(row, 1)[0]?.passages[0]?.text.slice(0, 150));
});

const transcript = join(home, "session.jsonl");
const turn = (type: string, content: string): string =>
  JSON.stringify({ type, cwd: home, message: { content: [{ type: "text", text: content }] } });
writeFileSync(transcript, `${turn("user", "Always run the linter first.")}\n${turn("assistant", "I will.")}\n`);

const rows: Record<string, string | number>[] = [];
async function time(label: string, args: string[], runs: number): Promise<void> {
  const spans: number[] = [];
  let answered = 0;
  for (let run = 0; run < runs; run++) {
    const prompt = prompts[run % prompts.length];
    const input = JSON.stringify({ session_id: `${label} ${run}`, transcript_path: transcript, cwd: home, prompt });
    const start = performance.now();
    const { stdout } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
    spans.push(performance.now() - start);
    if (/\[[\w-]+\//.test(stdout)) answered += 1;
    await untilDigested(paths, 10_000);
  }
  rows.push({
    Hook: label,
    Runs: runs,
    "With a memory": answered,
    "Median, ms": percentile(spans, 0.5),
    "Slowest, ms": Math.max(...spans),
  });
}
const hook = (event: string, state: string, runs: number): Promise<void> =>
  time(`${event}, ${state}`, [BIN, "hook", event], runs);

await time("Node alone", ["-e", ""], 11);
await hook("session-end", "no service", 7);
await hook("session-start", "no service", 7);
await hook("prompt", "no service", 11);
const service = spawn(process.execPath, [BIN, "serve"], { env, stdio: ["ignore", "ignore", "ignore", "ipc"] });
await once(service, "message");
// This returns once the model is loaded.
spawnSync(process.execPath, [BIN, "search", "ready"], { env });
await hook("session-start", "serving", 31);
await hook("prompt", "serving", 31);
service.kill("SIGSTOP");
await hook("session-start", "service hung", 3);
await hook("prompt", "service hung", 3);
service.kill("SIGKILL");
await once(service, "exit");
console.log(table(rows, 0));
rmSync(home, { recursive: true });
