import type { Cosines } from "./engine.js";

/** The query's cosine with each of some vectors that lie end to end. */
export function cosinesWith(query: Int8Array, cells: Int8Array): number[] {
  return Array.from({ length: cells.length / query.length }, (_, nth) => cosine(query, cells, nth * query.length));
}

/** Those cosines, and that with the vectors' mean direction. `length` does not depend on the query, and may be kept. */
export function cosinesOf(query: Int8Array, cells: Int8Array, length = lengthOfSum(cells, query.length)): Cosines {
  const passages = cosinesWith(query, cells);
  return { passages, whole: passages.reduce((sum, one) => sum + one, 0) / length };
}

/** The length of the sum of some vectors, each taken at length 1. */
export function lengthOfSum(cells: Int8Array, width: number): number {
  const sum = new Float32Array(width);
  for (let offset = 0; offset < cells.length; offset += width) {
    let square = 0;
    for (let at = offset; at < offset + width; at++) square += (cells[at] as number) * (cells[at] as number);
    const scale = 1 / Math.sqrt(square || 1);
    for (let at = 0; at < width; at++) sum[at] = (sum[at] as number) + (cells[offset + at] as number) * scale;
  }
  return Math.sqrt(sum.reduce((square, cell) => square + cell * cell, 0)) || 1;
}

/** For a handful of vectors, a plain loop costs less than a call into the native module. */
function cosine(query: Int8Array, cells: Int8Array, offset: number): number {
  let product = 0;
  let ownSquare = 0;
  let querySquare = 0;
  for (let at = 0; at < query.length; at++) {
    const own = cells[offset + at] as number;
    const asked = query[at] as number;
    product += own * asked;
    ownSquare += own * own;
    querySquare += asked * asked;
  }
  return product / Math.sqrt(ownSquare * querySquare || 1);
}
