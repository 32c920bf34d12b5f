import { useEffect, useState } from "preact/hooks";
import { call, type Failure, type Input, type Name, type Output } from "./api.js";
import { createStore } from "./store.js";

/** The outcome of the latest change. */
export const toast = createStore<{ text: string; isFailure: boolean } | undefined>(undefined);

export interface Answer<Data> {
  /** While a new answer is on its way, the one before it. */
  data?: Data;
  error?: Failure;
  isLoading: boolean;
}

const revision = createStore(0);

/** Has everything on the page asked for again. */
export function refresh(): void {
  revision.set(revision.get() + 1);
}

/** An operation's answer, kept in step with its input and with what the page changes. With no input, nothing is asked. */
export function useAnswer<Operation extends Name>(
  name: Operation,
  input: Input<Operation> | undefined,
  { delayMs = 0, everyMs }: { delayMs?: number; everyMs?: number } = {},
): Answer<Output<Operation>> {
  const question = JSON.stringify([name, input, revision.use()]);
  const [last, setLast] = useState<{ question?: string; data?: Output<Operation>; error?: Failure }>({});
  useEffect(() => {
    if (input === undefined) return setLast({ question });
    const asking = new AbortController();
    const ask = async (isRepeat: boolean): Promise<void> => {
      const reply = isRepeat && document.hidden ? undefined : await call(name, input, asking.signal);
      if (asking.signal.aborted) return;
      if (reply) setLast({ question, ...reply });
      if (everyMs && reply?.error?.code !== "forbidden") timer = setTimeout(ask, everyMs, true);
    };
    let timer = setTimeout(ask, delayMs, false);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [question]);
  const isLoading = last.question !== question;
  return { data: last.data, error: isLoading ? undefined : last.error, isLoading };
}

/** Makes a change, says how it went, and brings the page up to date. Resolves to whether it was made. */
export async function change<Operation extends Name>(
  name: Operation,
  input: Input<Operation>,
  done: string,
): Promise<boolean> {
  const { error } = await call(name, input);
  toast.set({ text: error?.message ?? done, isFailure: error !== undefined });
  if (!error) refresh();
  return !error;
}
