let turn: Promise<unknown> = Promise.resolve();

/** A write here reads a record and then changes it, in two operations. No other may come between them. */
export function oneAtATime<T>(action: () => Promise<T>): Promise<T> {
  const result = turn.then(action);
  turn = result.catch(() => undefined);
  return result;
}
