import type { Remark } from "./remarks.js";

export interface Bearing {
  remark: Remark;
  /** From 0 to 1. */
  strength: number;
}

const LEAST_STRENGTH = 0.3;

/** The remarks that are on a claim's subject and say something more. `byTerm` has the remarks that hold each term. */
export function bearingOn(claim: ReadonlySet<string>, byTerm: ReadonlyMap<string, Remark[]>): Bearing[] {
  const shared = new Map<Remark, number>();
  for (const term of claim) {
    const remarks = byTerm.get(term) ?? [];
    for (const remark of remarks) shared.set(remark, (shared.get(remark) ?? 0) + remarks.length ** -0.25);
  }
  return [...shared]
    .map(([remark, weight]) => ({ remark, strength: weight / Math.sqrt(claim.size * remark.terms.size) }))
    .filter(({ remark, strength }) => strength >= LEAST_STRENGTH && [...remark.terms].some((term) => !claim.has(term)));
}
