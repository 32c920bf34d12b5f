import { statSync } from "node:fs";
import { basename } from "node:path";
import type { Settings } from "../notes/settings/load.js";
import { DEFAULT_EMBEDDING_MODEL } from "../notes/settings/models.js";
import { sha256, slugify } from "../notes/text.js";
import type { Embedding } from "./embedding.js";
import type { OpenOptions } from "./fetch/model-file.js";
import { locateModel } from "./fetch/source.js";

export type { Progress } from "./fetch/hub.js";
export type { OpenOptions };

export interface Embedder extends Embedding {
  /** Vectors may be compared only if their embedders have the same id. */
  id: string;
}

/** Changes with the model, its prefixes or its conversion. It needs no network, loads no model, and is safe as a file name. */
export function embedderId(settings: Settings): string {
  const { queryPrefix, passagePrefix } = settings.embedding;
  const [name, ...version] = identify(settings);
  const mark = sha256(JSON.stringify([name, ...version, queryPrefix, passagePrefix])).slice(0, 12);
  return `${slugify(name.replace(/\..*gguf$/i, ""), 48)}-${mark}`;
}

function identify({ embedding, paths }: Settings): [name: string, ...version: unknown[]] {
  if (embedding.url) return [embedding.model ?? "endpoint", embedding.url];
  const { path, origin } = locateModel(paths, embedding.model ?? DEFAULT_EMBEDDING_MODEL);
  const file = origin ? undefined : statSync(path, { throwIfNoEntry: false });
  return [basename(path), file?.size, file?.mtimeMs];
}

/** Fetches the model if need be, and loads it. Throws `model_unavailable`, with the fix, when it cannot. */
export async function openEmbedder(settings: Settings, options: OpenOptions = {}): Promise<Embedder> {
  const { url, queryPrefix, passagePrefix } = settings.embedding;
  const embedding = url
    ? await (await import("./embed-remote.js")).remoteEmbedding(url, settings)
    : await (await import("./embed-local.js")).openLocalEmbedding(settings, options);
  return {
    id: embedderId(settings),
    embedQuery: (text) => embedding.embedQuery(queryPrefix + text),
    embedPassages: (texts, signal) =>
      embedding.embedPassages(
        texts.map((text) => passagePrefix + text),
        signal,
      ),
    close: embedding.close,
  };
}
