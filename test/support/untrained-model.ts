import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { field, GgufBuilder } from "../../models/convert/gguf.js";
import { makeHome } from "./home.js";

const WIDTH = 256;
const LAYERS = 4;
const BYTES = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
const WORDS = ["▁", "▁w", "▁wo", "▁wor", "▁word"];
const TOKENS = ["<unk>", "<s>", "</s>", ...BYTES, ...WORDS];
/** llama.cpp's kinds of token: 1 normal, 2 unknown, 3 control, 6 byte. */
const KINDS = [2, 3, 3, ...BYTES.map(() => 6), ...WORDS.map(() => 1)];

/** Writes a small llama GGUF whose weights are all alike. It says nothing of sense, so only a grammar shapes its reply. */
export async function untrainedChatModel() {
  const gguf = new GgufBuilder();
  const add = (name: string, ...shape: number[]) =>
    gguf.add(`${name}.weight`, { shape, values: new Float32Array(shape.reduce((a, b) => a * b)).fill(0.01) }, false);
  add("token_embd", TOKENS.length, WIDTH);
  add("output_norm", WIDTH);
  for (let layer = 0; layer < LAYERS; layer++) {
    for (const norm of ["attn_norm", "ffn_norm"]) add(`blk.${layer}.${norm}`, WIDTH);
    for (const matrix of ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]) {
      add(`blk.${layer}.${matrix}`, WIDTH, WIDTH);
    }
  }
  const bytes = await gguf.finish({
    "general.architecture": field.text("llama"),
    "llama.context_length": field.count(8192),
    "llama.embedding_length": field.count(WIDTH),
    "llama.feed_forward_length": field.count(WIDTH),
    "llama.block_count": field.count(LAYERS),
    "llama.attention.head_count": field.count(4),
    "llama.attention.layer_norm_rms_epsilon": field.real(1e-5),
    "tokenizer.ggml.model": field.text("llama"),
    "tokenizer.ggml.tokens": field.list("STRING", TOKENS),
    "tokenizer.ggml.token_type": field.list("INT32", KINDS),
  });
  const path = join(makeHome().path, "untrained.gguf");
  writeFileSync(path, bytes);
  return path;
}
