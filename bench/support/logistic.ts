export interface Example {
  values: number[];
  isPositive: boolean;
  weight: number;
}

const NEWTON_STEPS = 12;

export function chanceOf(values: readonly number[], weights: readonly number[]): number {
  return 1 / (1 + Math.exp(-values.reduce((sum, value, place) => sum + value * (weights[place] ?? 0), 0)));
}

/** Logistic regression by Newton's method. `penalty` holds each weight near 0, except the first, which is the bias. */
export function fitLogistic(examples: readonly Example[], penalty: number): number[] {
  let weights = (examples[0]?.values ?? []).map(() => 0);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    // Each row is one row of the Hessian, and then the gradient.
    const rows = weights.map((weight, place) => {
      const own = place === 0 ? 1e-3 : penalty;
      return [...weights.map((_, other) => (other === place ? own : 0)), own * weight];
    });
    for (const { values, isPositive, weight } of examples) {
      const chance = chanceOf(values, weights);
      for (const [place, row] of rows.entries()) {
        const value = (values[place] ?? 0) * weight;
        addScaled(row, values, value * chance * (1 - chance));
        row[values.length] = (row[values.length] ?? 0) + value * (chance - Number(isPositive));
      }
    }
    const change = solve(rows);
    weights = weights.map((weight, place) => weight - (change[place] ?? 0));
  }
  return weights;
}

/** The weighted log loss. */
export function lossOf(examples: readonly Example[], weights: readonly number[]): number {
  return examples.reduce((sum, { values, isPositive, weight }) => {
    const chance = chanceOf(values, weights);
    return sum - weight * Math.log(isPositive ? chance : 1 - chance);
  }, 0);
}

function addScaled(target: number[], source: readonly number[], factor: number): void {
  for (let place = 0; place < source.length; place++)
    target[place] = (target[place] ?? 0) + factor * (source[place] ?? 0);
}

/** Gauss-Jordan elimination. The matrix is positive definite, so no pivot is zero. */
function solve(rows: number[][]): number[] {
  for (const [place, pivot] of rows.entries()) {
    for (const row of rows) if (row !== pivot) addScaled(row, pivot, -(row[place] ?? 0) / (pivot[place] ?? 1));
  }
  return rows.map((row, place) => (row.at(-1) ?? 0) / (row[place] ?? 1));
}
