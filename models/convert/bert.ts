import { z } from "zod";
import type { Hub } from "../fetch/hub.js";
import { field, GgufBuilder, type Metadata } from "./gguf.js";
import { readSafetensors, type Tensor } from "./tensors.js";
import { describeVocabulary, tokenizerSchema } from "./vocabulary.js";

const configSchema = z.object({
  model_type: z.literal("bert", { error: "only BERT checkpoints can be converted" }),
  architectures: z.array(z.string()).default([]),
  hidden_act: z.string().startsWith("gelu"),
  position_embedding_type: z.literal("absolute").optional(),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  max_position_embeddings: z.int(),
  layer_norm_eps: z.number(),
  type_vocab_size: z.int(),
  vocab_size: z.int(),
});
type Config = z.output<typeof configSchema>;

const poolingSchema = z.object({ pooling_mode_cls_token: z.boolean().default(false) });

/** llama.cpp's pooling types. */
const POOLING = { mean: 1, firstToken: 2, rank: 4 } as const;

const EMBEDDINGS = {
  "embeddings.word_embeddings": "token_embd",
  "embeddings.position_embeddings": "position_embd",
  "embeddings.token_type_embeddings": "token_types",
  "embeddings.LayerNorm": "token_embd_norm",
};
const LAYER = {
  "attention.self.query": "attn_q",
  "attention.self.key": "attn_k",
  "attention.self.value": "attn_v",
  "attention.output.dense": "attn_output",
  "attention.output.LayerNorm": "attn_output_norm",
  "intermediate.dense": "ffn_up",
  "output.dense": "ffn_down",
  "output.LayerNorm": "layer_output_norm",
};
const RANKING_HEAD = { "pooler.dense": "cls", classifier: "cls.output" };

/** Downloads a BERT checkpoint, an embedder or a cross-encoder, and returns it as a Q8_0 GGUF file. */
export async function convertBert(hub: Hub, report: (done: number, total: number) => void): Promise<Buffer> {
  // The small files come first, so that a model of another kind is refused before its weights are fetched.
  const config = parseFile("config.json", await hub.read("config.json"), configSchema);
  const tokenizer = parseFile("tokenizer.json", await hub.read("tokenizer.json"), tokenizerSchema);
  const ranks = config.architectures.includes("BertForSequenceClassification");
  const pooling = ranks ? POOLING.rank : await readPooling(hub);
  const hasSegments = ranks && !("unk_id" in tokenizer.model) && config.type_vocab_size > 1;
  const checkpoint = readSafetensors(await hub.read("model.safetensors"));
  const find = (name: string): (() => Tensor) | undefined => checkpoint.get(name) ?? checkpoint.get(`bert.${name}`);
  const read = (name: string): Tensor => {
    const tensor = find(name)?.();
    if (!tensor) throw new Error(`its checkpoint has no ${name}. Name a GGUF file.`);
    return tensor;
  };

  const gguf = new GgufBuilder();
  const modules = moduleNames(config, ranks);
  for (const [index, [theirs, ours]] of modules.entries()) {
    const isWords = ours === "token_embd";
    let weight = read(`${theirs}.weight`);
    if (isWords && hasSegments) weight = withSecondSegment(weight, read("embeddings.token_type_embeddings.weight"));
    gguf.add(`${ours}.weight`, weight, !isWords && !ours.startsWith("blk."));
    if (find(`${theirs}.bias`)) gguf.add(`${ours}.bias`, read(`${theirs}.bias`), true);
    report(index + 1, modules.length);
  }
  return gguf.finish({
    ...describeModel(config, pooling),
    ...describeVocabulary(tokenizer, config.vocab_size * (hasSegments ? 2 : 1)),
    ...(hasSegments && { "stillroom.passage_token_offset": field.count(config.vocab_size) }),
  });
}

function parseFile<Schema extends z.ZodType>(name: string, bytes: Buffer, schema: Schema): z.output<Schema> {
  const result = schema.safeParse(JSON.parse(bytes.toString()));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(`${name}, ${issue?.path.join(".")}: ${issue?.message}. Name a GGUF file: hf:owner/repo/file.gguf.`);
}

async function readPooling(hub: Hub): Promise<number> {
  const name = "1_Pooling/config.json";
  const bytes = await hub.readIfPresent(name);
  return bytes && parseFile(name, bytes, poolingSchema).pooling_mode_cls_token ? POOLING.firstToken : POOLING.mean;
}

/** Each module's name in the checkpoint, with its name in llama.cpp. */
function moduleNames(config: Config, ranks: boolean): [string, string][] {
  const layers = Array.from({ length: config.num_hidden_layers }, (_, n) =>
    Object.entries(LAYER).map(([theirs, ours]): [string, string] => [
      `encoder.layer.${n}.${theirs}`,
      `blk.${n}.${ours}`,
    ]),
  );
  return [...Object.entries(EMBEDDINGS), ...layers.flat(), ...Object.entries(ranks ? RANKING_HEAD : {})];
}

/**
 * A cross-encoder tells the passage from the query by segment, and llama.cpp puts every token in segment 0.
 * Embeddings are summed, so a second copy of the vocabulary, shifted by segment 1 minus segment 0, says the same.
 */
function withSecondSegment(words: Tensor, segments: Tensor): Tensor {
  const [rows = 0, width = 0] = words.shape;
  const shift = segments.values.subarray(width, 2 * width).map((value, i) => value - (segments.values[i] ?? 0));
  const shifted = words.values.map((value, i) => value + (shift[i % width] ?? 0));
  const values = new Float32Array(2 * rows * width);
  values.set(words.values);
  values.set(shifted, rows * width);
  return { shape: [2 * rows, width], values };
}

function describeModel(config: Config, pooling: number): Metadata {
  return {
    "general.architecture": field.text("bert"),
    "bert.context_length": field.count(config.max_position_embeddings),
    "bert.embedding_length": field.count(config.hidden_size),
    "bert.feed_forward_length": field.count(config.intermediate_size),
    "bert.block_count": field.count(config.num_hidden_layers),
    "bert.attention.head_count": field.count(config.num_attention_heads),
    "bert.attention.layer_norm_epsilon": field.real(config.layer_norm_eps),
    "bert.attention.causal": field.flag(false),
    "bert.pooling_type": field.count(pooling),
    "tokenizer.ggml.token_type_count": field.count(config.type_vocab_size),
  };
}
