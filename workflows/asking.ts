import { openWriter, type Question, type Screen, type Settings, StillroomError } from "../memory/public.js";

/** The language model, for one step of a workflow. */
export interface Asking {
  /** Undefined when there is no model, or it gave no usable reply. */
  ask<Value>(question: Question<Value>): Promise<Value | undefined>;
  close(): Promise<void>;
}

export const NO_MODEL: Asking = { ask: async () => undefined, close: async () => {} };

/** A workflow is waiting, so a model that fails once is not asked again in that step. `degraded` is told why. */
export async function openAsking(settings: Settings, screen: Screen, degraded: Set<string>): Promise<Asking> {
  const writer = await openWriter(settings);
  if (!writer) return NO_MODEL;
  let hasFailed = false;
  return {
    async ask(question) {
      try {
        return hasFailed ? undefined : (await writer.ask({ ...question, input: screen.text(question.input) })).value;
      } catch (error) {
        if (!(error instanceof StillroomError)) throw error;
        hasFailed = true;
        degraded.add(`The rules were applied in place of the model. ${error.message}`);
        return undefined;
      }
    },
    close: () => writer.close(),
  };
}
