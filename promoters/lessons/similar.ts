import { stemsOf } from "../language/words.js";

export interface Match<Item> {
  item: Item;
  /** From 0 to 1. */
  likeness: number;
}

/** Stems by which a text is compared. A path or a dotted name counts by its parts, since lessons spell them many ways. */
function stemSet(text: string): Set<string> {
  return new Set(stemsOf(text.replace(/[./:@_-]+/g, " ")));
}

/** Finds the texts that are most like another, by the cosine of their stems, of which the rare weigh more. */
export class Similar<Item> {
  readonly #entries: { item: Item; stems: Set<string> }[] = [];
  readonly #holders = new Map<string, number[]>();

  add(text: string, item: Item): void {
    const stems = stemSet(text);
    const place = this.#entries.push({ item, stems }) - 1;
    for (const stem of stems) if (!this.#holders.get(stem)?.push(place)) this.#holders.set(stem, [place]);
  }

  /** The most alike first. */
  nearest(text: string, limit: number): Match<Item>[] {
    const stems = stemSet(text);
    const shared = new Map<number, number>();
    for (const stem of stems) {
      for (const place of this.#holders.get(stem) ?? [])
        shared.set(place, (shared.get(place) ?? 0) + this.#weight(stem));
    }
    const own = this.#size(stems);
    const matches = [...shared].flatMap(([place, weight]) => {
      const entry = this.#entries[place];
      return entry ? { item: entry.item, likeness: weight / Math.sqrt(own * this.#size(entry.stems)) } : [];
    });
    return matches.sort((a, b) => b.likeness - a.likeness).slice(0, limit);
  }

  /** Smoothed, so that among a few texts a stem is not made common by the two that are being compared. */
  #weight(stem: string): number {
    return Math.log((this.#entries.length + 20) / ((this.#holders.get(stem)?.length ?? 0) + 2));
  }

  #size(stems: ReadonlySet<string>): number {
    let size = 0;
    for (const stem of stems) size += this.#weight(stem);
    return size;
  }
}
