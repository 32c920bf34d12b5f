import { clashOf, lookupKeys, type Side } from "./clash.js";

const MAX_COMPARED = 20;

/** What is already believed, so that a later remark which overturns it is not passed over as too slight. */
export class Beliefs {
  private readonly bySubject = new Map<string, Side[]>();

  add(side: Side): void {
    for (const key of lookupKeys(side)) if (!this.bySubject.get(key)?.push(side)) this.bySubject.set(key, [side]);
  }

  areRevisedBy(remark: Side): boolean {
    const held = lookupKeys(remark).flatMap((key) => this.bySubject.get(key)?.slice(-MAX_COMPARED) ?? []);
    return held.some((belief) => clashOf(belief, remark)?.sides[1] === remark);
  }
}
