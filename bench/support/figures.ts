export function mean(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** With binary relevance, over the first ten. */
export function ndcg(returned: readonly string[], relevant: readonly string[]): number {
  const gain = (isRelevant: readonly boolean[]): number =>
    isRelevant.slice(0, 10).reduce((total, hit, place) => total + Number(hit) / Math.log2(place + 2), 0);
  return gain(returned.map((file) => relevant.includes(file))) / gain(relevant.map(() => true));
}

export function recallAt(places: number, returned: readonly string[], relevant: readonly string[]): number {
  return mean(relevant.map((file) => Number(returned.slice(0, places).includes(file))));
}

/** The chance that a positive has the higher value. */
export function auroc(positives: readonly number[], negatives: readonly number[]): number {
  return mean(positives.map((high) => mean(negatives.map((low) => (Math.sign(high - low) + 1) / 2))));
}

/** The share of the quotations that the text holds whole, whatever their case, spacing and punctuation. */
export function evidenceIn(text: string, quotations: readonly string[]): number {
  const bare = (words: string): string => words.toLowerCase().replace(/[^\p{L}\p{N}_]/gu, "");
  return mean(quotations.map((quotation) => Number(bare(text).includes(bare(quotation)))));
}

/** A markdown table. A figure that does not apply is a dash. */
export function table(rows: readonly Record<string, string | number>[], digits = 3): string {
  const cell = (value: string | number): string =>
    typeof value === "string" ? value : Number.isNaN(value) ? "–" : value.toFixed(digits);
  const names = Object.keys(rows[0] ?? {});
  const lines = [names, names.map(() => "---"), ...rows.map((row) => Object.values(row).map(cell))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
