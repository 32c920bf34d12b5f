import { buildGgufHeader, GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType } from "@huggingface/gguf";
import { Q8_BLOCK, quantise, type Tensor } from "./tensors.js";

const ALIGNMENT = 32;

interface Field {
  type: GGUFValueType;
  subType?: GGUFValueType;
  value: unknown;
}

export type Metadata = Record<string, Field>;

export const field = {
  text: (value: string): Field => ({ type: GGUFValueType.STRING, value }),
  flag: (value: boolean): Field => ({ type: GGUFValueType.BOOL, value }),
  count: (value: number): Field => ({ type: GGUFValueType.UINT32, value }),
  real: (value: number): Field => ({ type: GGUFValueType.FLOAT32, value }),
  list: (of: keyof typeof GGUFValueType, value: unknown[]): Field => ({
    type: GGUFValueType.ARRAY,
    subType: GGUFValueType[of],
    value,
  }),
};

/** Gathers tensors, and lays them out as a GGUF file. */
export class GgufBuilder {
  private readonly descriptions: Buffer[] = [];
  private readonly data: Uint8Array[] = [];
  private offset = 0;

  /** A matrix is stored as Q8_0 unless `exact`; anything else as F32. */
  add(name: string, { shape, values }: Tensor, exact: boolean): void {
    const isQuantised = !exact && shape.length === 2 && (shape[1] ?? 0) % Q8_BLOCK === 0;
    const bytes = isQuantised ? quantise(values) : new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const type = isQuantised ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
    const sizes = shape.toReversed().map(uint64);
    const parts = [uint64(name.length), Buffer.from(name), uint32(shape.length), ...sizes, uint32(type)];
    this.descriptions.push(Buffer.concat([...parts, uint64(this.offset)]));
    const padding = new Uint8Array(-bytes.length & (ALIGNMENT - 1));
    this.data.push(bytes, padding);
    this.offset += bytes.length + padding.length;
  }

  async finish(metadata: Metadata): Promise<Buffer> {
    const table = Buffer.concat(this.descriptions);
    const counts = {
      version: field.count(3),
      tensor_count: { type: GGUFValueType.UINT64, value: BigInt(this.descriptions.length) },
      kv_count: { type: GGUFValueType.UINT64, value: BigInt(Object.keys(metadata).length) },
    };
    const header = await buildGgufHeader(new Blob([table]), { ...counts, ...metadata } as GGUFTypedMetadata, {
      littleEndian: true,
      tensorInfoByteRange: [0, table.length],
      alignment: ALIGNMENT,
    });
    return Buffer.concat([new Uint8Array(await header.arrayBuffer()), ...this.data]);
  }
}

const uint32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
const uint64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
