// node dist/bench/digest.js [LONG_CHATS_FOLDER] [--only WORDS_OF_A_CASE]
// Each run is a process of its own, so that its time includes starting and its peak memory is its own.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { loadSettings } from "../notes/settings/load.js";
import { digest } from "../promoters/digest/job.js";
import { objectOf, textsOf, unpacked } from "../promoters/transcripts/json.js";

const MB = 1_000_000;
const PROJECTS = ".claude/projects";

type Exchange = (n: number) => [type: string, content: unknown][];

const filler = (chars: number): string =>
  "The kiln is fired slowly, and the glaze is left to cool overnight.\n".repeat(chars / 67);

function work(outputChars: number, calls: number): Exchange {
  return (n) => [
    ["user", `Please make shelf ${n} pass its checks.`],
    ...Array.from({ length: calls }, (_, call): ReturnType<Exchange> => {
      const id = `${n}-${call}`;
      return [
        ["assistant", [{ type: "tool_use", id, name: "Bash", input: { command: `make shelf-${n}` } }]],
        ["user", [{ type: "tool_result", tool_use_id: id, is_error: call === 0, content: filler(outputChars) }]],
      ];
    }).flat(),
    ["assistant", filler(1000)],
  ];
}

const SHAPES: Record<string, Exchange> = {
  "tool output of 20 KB": work(20_000, 10),
  "very many short calls": work(100, 10),
  "lines of 25 MB": work(25 * MB, 2),
  "nothing but talk": (n) => [
    ["user", `About shelf ${n}. ${filler(400)}`],
    ["assistant", filler(4000)],
  ],
};

function writeTranscript(home: string, exchange: Exchange, bytes: number): void {
  const [sessionId, folder] = [randomUUID(), join(home, PROJECTS, "-made-up-kiln")];
  mkdirSync(folder, { recursive: true });
  for (let n = 0, size = 0; size < bytes; n++) {
    const lines = exchange(n).map(([type, content]) => {
      const place = { uuid: randomUUID(), sessionId, cwd: "/made-up/kiln", timestamp: new Date().toISOString() };
      return `${JSON.stringify({ type, ...place, message: { content } })}\n`;
    });
    const text = lines.join("");
    appendFileSync(join(folder, `${sessionId}.jsonl`), text);
    size += text.length;
  }
}

function measure(label: string, home: string): void {
  const start = performance.now();
  const result = execFileSync(process.execPath, [import.meta.filename, "--run", home])
    .toString()
    .trim();
  console.log(`${label}: ${((performance.now() - start) / 1000).toFixed(2)} s, ${result}`);
}

function inTemporaryHome(action: (home: string) => void): void {
  const home = mkdtempSync(join(tmpdir(), "stillroom-bench-"));
  try {
    action(home);
  } finally {
    rmSync(home, { recursive: true });
  }
}

function filesIn(folder: string, ending: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

function measureChats(home: string, transcripts: string): void {
  mkdirSync(join(home, ".claude"));
  symlinkSync(transcripts, join(home, PROJECTS));
  measure("long-chats", home);
  const lines = filesIn(transcripts, ".jsonl").flatMap((file) => readFileSync(file, "utf8").split("\n"));
  const text = Buffer.byteLength(lines.flatMap((line) => textsOf(objectOf(unpacked(line).message).content)).join(""));
  const digests = filesIn(loadSettings({ HOME: home }).paths.digests, ".md").reduce(
    (sum, file) => sum + statSync(file).size,
    0,
  );
  console.log(`long-chats: digests are ${((100 * digests) / text).toFixed(1)}% of the chats' text`);
}

const options = { run: { type: "string" }, only: { type: "string", default: "" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [chats] = positionals;
if (values.run) {
  const run = { id: "bench", now: new Date(), dryRun: false, explain: (): void => {} };
  const { counts } = await digest(loadSettings({ HOME: values.run }), run);
  console.log(`peak ${Math.round((process.resourceUsage().maxRSS * 1024) / MB)} MB, ${JSON.stringify(counts)}`);
} else {
  const cases = new Map<string, (home: string) => void>();
  for (const [shape, exchange] of Object.entries(SHAPES)) {
    cases.set(shape, (home) => {
      writeTranscript(home, exchange, 200 * MB);
      measure(`200 MB, ${shape}`, home);
    });
  }
  cases.set("unchanged", (home) => {
    for (let n = 0; n < 2000; n++) writeTranscript(home, work(100, 2), 1);
    measure("2,000 new transcripts", home);
    measure("2,000 unchanged transcripts", home);
  });
  if (chats) cases.set("long-chats", (home) => measureChats(home, resolve(chats, "transcripts")));
  for (const [name, action] of cases) if (name.includes(values.only)) inTemporaryHome(action);
}
