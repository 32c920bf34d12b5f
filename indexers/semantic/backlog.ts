import { setImmediate as yieldThread } from "node:timers/promises";
import type { Embedder, Progress } from "../../models/embedder.js";
import type { Passage } from "../../notes/passages.js";
import { oneLine, sha256, shorten } from "../../notes/text.js";
import type { FileRecord } from "../metadata/record.js";
import { PASSAGES_PER_SECTION } from "../metadata/sections.js";
import type { VectorStore } from "./vector-store.js";

/** About a megabyte of a note is embedded. Keywords find the rest. */
const SECTIONS_EMBEDDED = 64;
/** A note saved during a backlog waits for at most one step. */
const PASSAGES_PER_STEP = 24;
const NOTES_PER_STEP = 100;
/** A shorter backlog is gone before anyone could read of it. */
const PASSAGES_WORTH_SHOWING = 50;
const CODE_BLOCK = /^```[^\n]*\n[\s\S]*?(?:\n```|$(?![\s\S]))/gm;
/** Code is most of a technical note's tokens, and its first words say what it is about. */
const CODE_CHARS = 160;

export interface BacklogOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/**
 * Embeds every waiting note in the queue's order, and returns how many passages that took. Each step is saved, so it
 * resumes where it was stopped. The model is asked for only when there is something new to embed.
 */
export async function embedBacklog(
  store: VectorStore,
  embedder: () => Promise<Embedder>,
  { signal, onProgress }: BacklogOptions = {},
): Promise<number> {
  let embedded = 0;
  let placed = 0;
  let total = 0;
  while (!signal?.aborted) {
    while (store.followFeed()) await yieldThread();
    const { notes, missing } = nextStep(store);
    if (notes.length === 0) break;
    // Counting reads the whole queue, so it is done again only when notes have come since and outrun the count.
    if (placed >= total) total = placed + store.pendingPassages(SECTIONS_EMBEDDED * PASSAGES_PER_SECTION);
    // Longest first, so that the cores finish the step together.
    const batch = [...missing].sort(([, one], [, other]) => other.length - one.length);
    const texts = batch.map(([, text]) => text);
    const vectors = texts.length > 0 ? await (await embedder()).embedPassages(texts, signal) : [];
    let begun = 0;
    store.db.write(() => {
      for (const [place, vector] of vectors.entries()) store.keep(batch[place]?.[0] ?? "", vector);
      for (const { row, edition, hashes } of notes) {
        const kept = hashes.filter((hash) => store.has(hash)).length;
        if (kept < hashes.length) begun += kept;
        else {
          store.place(row, edition, hashes);
          placed += kept;
        }
      }
    });
    embedded += vectors.length;
    if (total > PASSAGES_WORTH_SHOWING)
      onProgress?.({ label: "Embedding passages", done: Math.min(total, placed + begun), total });
    await yieldThread();
  }
  if (embedded > 0 && !signal?.aborted) {
    store.db.removeSiblings();
    if (store.isDueForPruning) store.prune();
  }
  return embedded;
}

interface Step {
  notes: { row: number; edition: string; hashes: string[] }[];
  /** Texts by hash. */
  missing: Map<string, string>;
}

function nextStep(store: VectorStore): Step {
  const step: Step = { notes: [], missing: new Map() };
  for (const row of store.pending(NOTES_PER_STEP)) {
    const record = store.metadata.byRow(row);
    const passages = store.metadata.sections(row, SECTIONS_EMBEDDED).flatMap((section) => section.passages);
    const hashes = (record ? passages.map((passage) => embeddedText(record, passage)) : []).map((text) => {
      const hash = sha256(text).slice(0, 20);
      if (step.missing.size < PASSAGES_PER_STEP && !store.has(hash)) step.missing.set(hash, text);
      return hash;
    });
    step.notes.push({ row, edition: record?.edition ?? "", hashes });
    if (step.missing.size >= PASSAGES_PER_STEP) break;
  }
  return step;
}

/** A passage under its title and headings, less markup and addresses, which cost tokens and carry no meaning. */
export function embeddedText(record: FileRecord, { headings, text }: Passage): string {
  // A title that is only the file's name is left out, so that a rename embeds nothing.
  const title = record.isTitled || !text ? [record.title] : [];
  const description =
    typeof record.fields.description === "string" && text.length < 300 ? [record.fields.description] : [];
  const above = [...new Set([...title, ...description, ...headings])].filter((heading) => !text.includes(heading));
  const plain = text
    .replace(CODE_BLOCK, (code) => shorten(oneLine(code.replace(/[^\p{L}\n]+/gu, " ")), CODE_CHARS))
    .replace(/\]\([^()\s]*\)|<!--.{0,200}?-->|https?:\/\/\S+/g, " ")
    .replace(/[`*[\]]+|^#+ |([^\p{L}\p{N}\s])\1{2,}/gmu, "");
  return oneLine([...above.map((heading) => `${heading}.`), plain].join(" "));
}
