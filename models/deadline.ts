import { unavailable } from "./errors.js";

export interface Deadline {
  /** Names what is being waited for, at the start of a sentence. */
  who: string;
  seconds: number;
  /** The setting that gives it longer. */
  setting: string;
  signal?: AbortSignal;
}

/** Aborts `action` when time is up, as `model_unavailable`, or when the caller does, with the caller's reason. */
export async function within<T>(deadline: Deadline, action: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const { who, seconds, setting } = deadline;
  const late = new AbortController();
  const timer = setTimeout(
    () => late.abort(unavailable(`${who} did not answer in ${seconds} seconds. Check it, or raise ${setting}.`)),
    seconds * 1000,
  );
  const signal = deadline.signal ? AbortSignal.any([deadline.signal, late.signal]) : late.signal;
  try {
    signal.throwIfAborted();
    return await action(signal);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}
