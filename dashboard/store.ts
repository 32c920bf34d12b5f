import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component. One that `use`s it is drawn again when it changes. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  use(): Value;
}

export function createStore<Value>(current: Value): Store<Value> {
  const listeners = new Set<(change: object) => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener({});
    },
    use() {
      const [, redraw] = useState({});
      useLayoutEffect(() => {
        listeners.add(redraw);
        return () => void listeners.delete(redraw);
      }, []);
      return current;
    },
  };
}
