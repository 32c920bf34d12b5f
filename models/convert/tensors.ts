import { z } from "zod";

export interface Tensor {
  /** Outermost first, as PyTorch has it. */
  shape: number[];
  values: Float32Array;
}

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

/** Each tensor of a safetensors file by name, decoded when it is called for. */
export function readSafetensors(file: Buffer): Map<string, () => Tensor> {
  const start = 8 + Number(file.readBigUInt64LE(0));
  const { __metadata__, ...entries } = JSON.parse(file.toString("utf8", 8, start));
  return new Map(
    Object.entries(z.record(z.string(), entrySchema).parse(entries)).map(([name, entry]) => {
      const [first, last] = entry.data_offsets;
      if (start + last > file.length) throw new Error("model.safetensors is cut short. Try again.");
      const bytes = file.subarray(start + first, start + last);
      // The copy aligns the numbers, which the format does not promise to do.
      return [name, () => ({ shape: entry.shape, values: decode(entry.dtype, new Uint8Array(bytes).buffer) })];
    }),
  );
}

function decode(type: string, bytes: ArrayBuffer): Float32Array {
  if (type === "F32") return new Float32Array(bytes);
  if (type === "F16") return Float32Array.from(new Uint16Array(bytes), fromHalf);
  if (type === "BF16") return new Float32Array(Uint32Array.from(new Uint16Array(bytes), (bits) => bits << 16).buffer);
  throw new Error(`its weights are ${type}, and only F32, F16 and BF16 can be converted. Name a GGUF file.`);
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  return (bits >> 15 ? -1 : 1) * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** The bits of the nearest half-precision float to a number that is not negative. */
function toHalf(value: number): number {
  const exponent = Math.max(-14, Math.floor(Math.log2(value)));
  return (exponent + 14) * 1024 + Math.round(value * 2 ** (10 - exponent));
}

export const Q8_BLOCK = 32;

/** ggml's Q8_0: each run of 32 numbers becomes a half-precision scale and 32 signed bytes. */
export function quantise(values: Float32Array): Uint8Array {
  const bytes = Buffer.alloc((values.length / Q8_BLOCK) * (2 + Q8_BLOCK));
  let at = 0;
  for (let start = 0; start < values.length; start += Q8_BLOCK) {
    let largest = 0;
    for (let i = start; i < start + Q8_BLOCK; i++) largest = Math.max(largest, Math.abs(values[i] ?? 0));
    at = bytes.writeUInt16LE(toHalf(largest / 127), at);
    const factor = largest ? 127 / largest : 0;
    for (let i = start; i < start + Q8_BLOCK; i++) bytes[at++] = Math.round((values[i] ?? 0) * factor);
  }
  return bytes;
}
