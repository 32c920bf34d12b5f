import { z } from "zod";
import { field, type Metadata } from "./gguf.js";

const step = z.object({
  lowercase: z.boolean().optional(),
  strip_accents: z.boolean().nullish(),
  precompiled_charsmap: z.string().optional(),
});

/** What conversion needs of tokenizer.json. */
export const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.int(), special: z.boolean() })),
  normalizer: step.extend({ normalizers: z.array(step).optional() }).nullable(),
  model: z.union(
    [
      z.object({ vocab: z.record(z.string(), z.int()), continuing_subword_prefix: z.literal("##") }),
      z.object({ vocab: z.array(z.tuple([z.string(), z.number()])), unk_id: z.int() }),
    ],
    { error: "only WordPiece and Unigram tokenizers are supported" },
  ),
});

type Tokenizer = z.output<typeof tokenizerSchema>;

/** llama.cpp's token types. */
const NORMAL = 1;
const UNKNOWN = 2;
const CONTROL = 3;
const UNUSED = 5;

/** The tokenizer in llama.cpp's terms, padded to the `size` rows of the embedding table with tokens that no text gives. */
export function describeVocabulary(tokenizer: Tokenizer, size: number): Metadata {
  const { model, normalizer } = tokenizer;
  const steps: z.output<typeof step> = Object.assign({}, normalizer, ...(normalizer?.normalizers ?? []));
  const special = new Set(tokenizer.added_tokens.filter((token) => token.special).map((token) => token.id));
  const tokens = Array.from({ length: size }, (_, id) => `[~${id}]`);
  const types = new Array<number>(size).fill(UNUSED);
  const define = (id: number, text: string): void => {
    tokens[id] = text;
    types[id] = special.has(id) ? CONTROL : NORMAL;
  };
  const idOf = (text: string): Metadata[string] => {
    if (!tokens.includes(text)) throw new Error(`its tokenizer has no ${text} token. Name a GGUF file.`);
    return field.count(tokens.indexOf(text));
  };

  let own: Metadata;
  if ("unk_id" in model) {
    for (const [id, [text]] of model.vocab.entries()) define(id, text);
    types[model.unk_id] = UNKNOWN;
    const scores = tokens.map((_, id) => model.vocab[id]?.[1] ?? 0);
    own = {
      model: field.text("t5"),
      scores: field.list("FLOAT32", scores),
      // Signed, because @huggingface/gguf cannot write a list of UINT8. The bytes are the same.
      precompiled_charsmap: field.list("INT8", [
        ...new Int8Array(Buffer.from(steps.precompiled_charsmap ?? "", "base64")),
      ]),
      add_space_prefix: field.flag(true),
      remove_extra_whitespaces: field.flag(true),
      add_bos_token: field.flag(true),
      add_eos_token: field.flag(true),
      bos_token_id: idOf("<s>"),
      eos_token_id: idOf("</s>"),
      padding_token_id: idOf("<pad>"),
      unknown_token_id: field.count(model.unk_id),
    };
  } else {
    // WordPiece marks the pieces that continue a word, and llama.cpp those that start one.
    for (const [text, id] of Object.entries(model.vocab)) {
      define(id, special.has(id) ? text : text.startsWith("##") ? text.slice(2) : `▁${text}`);
    }
    own = {
      model: field.text("bert"),
      "normalizer.lowercase": field.flag(steps.lowercase ?? false),
      "normalizer.strip_accents": field.flag(steps.strip_accents ?? steps.lowercase ?? false),
      bos_token_id: idOf("[CLS]"),
      seperator_token_id: idOf("[SEP]"),
      padding_token_id: idOf("[PAD]"),
      unknown_token_id: idOf("[UNK]"),
    };
  }
  const all = { ...own, tokens: field.list("STRING", tokens), token_type: field.list("INT32", types) };
  return Object.fromEntries(Object.entries(all).map(([key, value]) => [`tokenizer.ggml.${key}`, value]));
}
