/** Runs its action once those given earlier have ended, whether or not they failed. Not re-entrant. */
export type Queue = <T>(action: () => Promise<T>) => Promise<T>;

/** A queue for this process alone. Between processes, use a lock. */
export function makeQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (action) => {
    const result = last.then(action);
    last = result.catch(() => undefined);
    return result;
  };
}
