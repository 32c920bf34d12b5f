import fc from "fast-check";
import { expect, test } from "vitest";
import { quantise, readSafetensors } from "../../models/convert/tensors.js";

function decode(dtype: string, bytes: Uint8Array, claimed = bytes.length) {
  const header = Buffer.from(
    JSON.stringify({ __metadata__: {}, w: { dtype, shape: [1], data_offsets: [0, claimed] } }),
  );
  const length = new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer);
  return [...(readSafetensors(Buffer.concat([length, header, bytes])).get("w")?.().values ?? [])];
}
const halves = (...bits: number[]) => new Uint8Array(Uint16Array.from(bits).buffer);

test("half-precision checkpoints are read, and a short one is refused", () => {
  expect(decode("F16", halves(0x3c00, 0xc100, 0x0001))).toEqual([1, -2.5, 2 ** -24]);
  expect(decode("BF16", halves(0x3f80, 0xc020))).toEqual([1, -2.5]);
  expect(() => decode("F16", halves(1), 4)).toThrow(/cut short/);
});

test("a quantised number is within a step of the original", () => {
  const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -8, max: 8, noNaN: true });
  const property = fc.property(block, fc.constantFrom(0, 1e-4, 1e-2, 1), (numbers, size) => {
    const values = numbers.map((value) => value * size);
    const bytes = quantise(values);
    const [scale] = decode("F16", bytes.subarray(0, 2));
    const errors = [...new Int8Array(bytes.subarray(2))].map((steps, i) => Math.abs(steps * scale - values[i]));
    expect(Math.max(...errors)).toBeLessThanOrEqual(scale + 127 * 2 ** -25);
  });
  fc.assert(property);
});
