import { join } from "node:path";
import { StillroomError } from "../../notes/errors.js";
import { expandPath, type Paths } from "../../notes/paths.js";
import { sha256 } from "../../notes/text.js";

/** Raise it when conversion writes other bytes: models are then converted, and passages embedded, again. */
const CONVERSION_VERSION = 1;

/** A repository on Hugging Face. */
export interface Origin {
  repository: string;
  revision: string;
  /** SHA-256 by file name, for the models that are pinned here. */
  checksums: Record<string, string>;
  /** A GGUF or ONNX file in it. Without one, its safetensors checkpoint is converted. */
  file?: string;
}

export interface ModelSource {
  /** Where the file is, or will be once fetched. */
  path: string;
  origin?: Origin;
}

const MEAN_POOLING = "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23";

const PINNED: Record<string, Pick<Origin, "revision" | "checksums">> = {
  "sentence-transformers/all-minilm-l6-v2": {
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    checksums: {
      "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
      "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
      "1_Pooling/config.json": MEAN_POOLING,
      "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
  },
  "sentence-transformers/paraphrase-multilingual-minilm-l12-v2": {
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    checksums: {
      "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
      "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
      "1_Pooling/config.json": MEAN_POOLING,
      "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
  },
  "cross-encoder/ms-marco-minilm-l6-v2": {
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    checksums: {
      "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
      "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
      "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
  },
};

const HUB_NAME = /^hf:(\w[\w.-]*)\/(\w[\w.-]*)(?:\/((?:\w[\w.+-]*\/)*\w[\w.+-]*\.gguf))?(?:#(\w[\w.-]*))?$/i;

/** The default model's 8-bit ONNX build, pinned by its checksum. */
export function onnxSource(paths: Paths): Required<ModelSource> {
  const file = "onnx/model_quantized.onnx";
  const checksum = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1";
  return {
    path: join(paths.models, `all-minilm-l6-v2.${checksum.slice(0, 8)}.onnx`),
    origin: { repository: "Xenova/all-MiniLM-L6-v2", revision: "main", file, checksums: { [file]: checksum } },
  };
}

/** Reads a model's name as typed in settings. It touches neither the disk nor the network. */
export function locateModel(paths: Paths, name: string): ModelSource {
  if (!/^hf:/i.test(name)) return { path: expandPath(paths.home, name) };
  const [, owner, repo, file, given] = HUB_NAME.exec(name) ?? [];
  if (!owner || !repo) {
    throw new StillroomError(
      "invalid_settings",
      `"${name}" is not a model's name. Write hf:owner/repo or hf:owner/repo/file.gguf, with #revision if you want one.`,
    );
  }
  const repository = `${owner}/${repo}`;
  const pinned = file || given ? undefined : PINNED[repository.toLowerCase()];
  const origin: Origin = { repository, file, revision: given ?? "main", checksums: {}, ...pinned };
  const mark = sha256([repository.toLowerCase(), origin.revision, file ?? CONVERSION_VERSION].join("\n")).slice(0, 8);
  const stem = file ? file.replace(/^.*\/|\.gguf$/gi, "") : `${repo}.Q8_0`;
  return { path: join(paths.models, `${stem.toLowerCase()}.${mark}.gguf`), origin };
}
