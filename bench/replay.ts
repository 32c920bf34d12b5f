// A `writer.command` that replays saved replies: [node, dist/bench/replay.js, FOLDER].
// A question is named by its hash. One with no FOLDER/replies/HASH.json is saved as FOLDER/questions/HASH.txt, and gets
// the emptiest reply that its schema allows, so that the run goes on and every other question is saved too.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

interface Schema {
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
}

function emptiest({ type, enum: choices, properties = {} }: Schema): unknown {
  if (choices) return choices[0];
  if (type === "object")
    return Object.fromEntries(Object.entries(properties).map(([key, one]) => [key, emptiest(one)]));
  return { array: [], string: "", boolean: false }[type ?? ""] ?? 0;
}

const folder = process.argv[2];
if (!folder) throw new Error("Usage: replay.js FOLDER");
const question = readFileSync(0, "utf8");
const name = createHash("sha256").update(question).digest("hex").slice(0, 16);
const saved = join(folder, "replies", `${name}.json`);
if (existsSync(saved)) process.stdout.write(readFileSync(saved));
else {
  mkdirSync(join(folder, "questions"), { recursive: true });
  writeFileSync(join(folder, "questions", `${name}.txt`), question);
  const schema = /fitting this schema: (.+)/.exec(question)?.[1] ?? "{}";
  process.stdout.write(JSON.stringify(emptiest(JSON.parse(schema))));
}
