import { useEffect, useState } from "preact/hooks";
import { call, type Failure, type Input, type Name, type Output } from "./api.js";
import { createStore } from "./store.js";

export interface Answer<Data> {
  /** While a new answer is on its way, the one before it. If asking the same again fails, the last that came. */
  data?: Data;
  error?: Failure;
  isLoading: boolean;
}

/** For what changes without the person's doing. */
export const LIVE = { everyMs: 10_000 };

/** The outcome of the latest change. */
export const toast = createStore<{ text: string; isFailure?: boolean; undo?(): Promise<unknown> } | undefined>(
  undefined,
);

/** What the page's token may do, once the service has said. */
export const me = createStore<Output<"whoami"> | undefined>(undefined);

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
  const question = JSON.stringify([name, input]);
  const round = revision.use();
  const [last, setLast] = useState<{ question?: string; round?: number; data?: Output<Operation>; error?: Failure }>(
    {},
  );
  useEffect(() => {
    if (input === undefined) return setLast({ question, round });
    const asking = new AbortController();
    const ask = async (isRepeat: boolean): Promise<void> => {
      const reply = isRepeat && document.hidden ? undefined : await call(name, input, asking.signal);
      if (asking.signal.aborted) return;
      const isForbidden = reply?.error?.code === "forbidden";
      if (reply) {
        setLast((before) => {
          const kept = before.question === question && !isForbidden ? before.data : undefined;
          return { question, round, data: reply.data ?? kept, error: reply.error };
        });
      }
      if (everyMs && !isForbidden) timer = setTimeout(ask, everyMs, true);
    };
    let timer = setTimeout(ask, delayMs, false);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [question, round]);
  const isSame = last.question === question;
  return { data: last.data, error: isSame ? last.error : undefined, isLoading: !isSame || last.round !== round };
}

/** Makes a change, says how it went, and brings the page up to date. Resolves to its result, if it was made. */
export async function change<Operation extends Name>(
  name: Operation,
  input: Input<Operation>,
  done?: string,
): Promise<Output<Operation> | undefined> {
  const { data, error } = await call(name, input);
  const text = error?.message ?? done;
  // After a refused token the toast would be read by whoever signs in next.
  if (text && error?.code !== "unauthorized") toast.set({ text, isFailure: error !== undefined });
  // A refusal often means that the page was out of date.
  refresh();
  return data;
}
