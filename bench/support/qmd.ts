import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { resolvePaths } from "../../notes/paths.js";
import type { Program } from "./processes.js";
import { benchHome, collectionsOf } from "./set.js";

/** qmd as installed in `folder`, under a HOME of its own, on a set's notes and Stillroom's default GGUF file. */
export function qmd(folder: string, set: string): Program {
  const env = benchHome({});
  const { qmdConfig, models } = resolvePaths(env);
  const collections = Object.entries(collectionsOf(set)).map(([name, { path }]) => [
    name,
    { path, pattern: "**/*.md" },
  ]);
  mkdirSync(dirname(qmdConfig), { recursive: true });
  writeFileSync(qmdConfig, JSON.stringify({ collections: Object.fromEntries(collections) }));
  const model = join(models, readdirSync(models).find((name) => name.startsWith("all-minilm-l6-v2")) ?? "");
  return {
    argv: [join(folder, "node_modules/node/bin/node"), join(folder, "node_modules/@tobilu/qmd/dist/cli/qmd.js")],
    env: { ...env, QMD_EMBED_MODEL: model, QMD_EMBED_CONTEXT_SIZE: "512", QMD_FORCE_CPU: "1" },
  };
}

/** Gives each note of the large index the vectors of the small one's note of that name, which it is a copy of. */
export function copyVectors(folder: string, small: Program, large: Program): void {
  const [from, to] = [small, large].map(({ env }) => {
    const sqlite = new Sqlite(join(env.HOME ?? "", ".cache/qmd/index.sqlite"));
    return sqlite.loadExtension(createRequire(join(folder, "package.json"))("sqlite-vec").getLoadablePath());
  });
  if (!from || !to) return;
  const documents = (sqlite: Sqlite.Database): [path: string, hash: string][] =>
    sqlite.prepare<[], [string, string]>("SELECT min(path), hash FROM documents GROUP BY hash").raw().all();
  const originals = new Map(documents(from).map(([path, hash]) => [basename(path), hash]));
  const chunks = from.prepare<[unknown], [number, ...unknown[]]>(
    "SELECT seq, pos, model, embed_fingerprint, total_chunks, embedded_at FROM content_vectors WHERE hash = ?",
  );
  const vector = from.prepare("SELECT embedding FROM vectors_vec WHERE hash_seq = ?").pluck();
  to.exec(String(from.prepare("SELECT sql FROM sqlite_master WHERE name = 'vectors_vec'").pluck().get()));
  const addChunk = to.prepare("INSERT INTO content_vectors VALUES (?, ?, ?, ?, ?, ?, ?)");
  const addVector = to.prepare("INSERT INTO vectors_vec VALUES (?, ?)");
  to.transaction(() => {
    for (const [path, hash] of documents(to)) {
      const original = originals.get(basename(path));
      for (const chunk of chunks.raw().all(original)) {
        addChunk.run(hash, ...chunk);
        addVector.run(`${hash}_${chunk[0]}`, vector.get(`${original}_${chunk[0]}`));
      }
    }
  })();
  for (const sqlite of [from, to]) sqlite.close();
}
