import { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { makeQueue } from "../notes/queue.js";
import type { Settings } from "../notes/settings/load.js";
import { within } from "./deadline.js";
import { reasonOf } from "./errors.js";
import { modelFile, type OpenOptions } from "./fetch/model-file.js";
import { agentBackend } from "./write/agent.js";
import type { Backend, Completion, Prompt } from "./write/backend.js";
import { commandBackend } from "./write/command.js";
import { type Usage, WriterError } from "./write/failure.js";
import { localBackend } from "./write/local.js";
import { remoteBackend } from "./write/remote.js";
import { readReply } from "./write/reply.js";

export { type FailureReason, type Usage, WriterError } from "./write/failure.js";

/** On the high side for English, and about right for scripts of three bytes a character. */
const BYTES_PER_TOKEN = 3;

export interface Question<Value> {
  instructions: string;
  /** The evidence. Redact it first: it may leave this machine. */
  input: string;
  schema: z.ZodType<Value>;
  /** The size of the answer. Room for thinking is added to it. */
  maxTokens: number;
  signal?: AbortSignal;
}

export interface Answer<Value> extends Usage {
  value: Value;
}

/** A language model for one run of a job. It fails with a `WriterError`, or with the reason of the caller's signal. */
export interface Writer {
  /** The value fits the schema, and may still be untrue. Questions are answered one at a time. */
  ask<Value>(question: Question<Value>): Promise<Answer<Value>>;
  /**
   * How many characters of `input` fit with these instructions, where a character is a byte of UTF-8. It depends on
   * the settings and the model alone, never on what was spent.
   */
  roomFor(question: Omit<Question<unknown>, "input">): Promise<number>;
  close(): Promise<void>;
}

/** Undefined when settings name no model. Nothing is loaded or called before the first question. */
export async function openWriter(settings: Settings, options: OpenOptions = {}): Promise<Writer | undefined> {
  const connect = chooseBackend(settings, options);
  if (!connect) return undefined;
  const { maxTokensPerRun, thinkingTokens, timeoutSeconds } = settings.writer;
  let connecting: Promise<Backend> | undefined;
  const queued = makeQueue();
  let spentTokens = 0;

  const connected = (signal?: AbortSignal): Promise<Backend> => {
    connecting ??= connect(signal).catch((error: unknown) => {
      throw error instanceof StillroomError ? asWriterError("The writer", error) : error;
    });
    return connecting;
  };

  async function answer<Value>(question: Question<Value>): Promise<Answer<Value>> {
    const prompt = toPrompt(question);
    const estimate = estimateTokens(prompt.system + prompt.input);
    if (spentTokens + estimate + prompt.maxTokens > maxTokensPerRun) {
      const message = `This run has reached its ${maxTokensPerRun} tokens. Raise writer.maxTokensPerRun to do more.`;
      throw new WriterError("budget", message);
    }
    const backend = await connected(question.signal);
    // A question that fails may still have been paid for.
    spentTokens += estimate;
    const completion = await complete(backend, prompt, estimate, question.signal);
    const { text, tokensIn = estimate, tokensOut = estimateTokens(text), costUsd } = completion;
    spentTokens += tokensIn - estimate + tokensOut;
    const spent = { tokensIn, tokensOut, costUsd };
    return { value: readReply(backend.who, text, question.schema, spent), ...spent };
  }

  async function complete(
    backend: Backend,
    prompt: Prompt,
    tokensIn: number,
    signal?: AbortSignal,
  ): Promise<Completion> {
    const { who } = backend;
    try {
      return await within({ who, seconds: timeoutSeconds, setting: "writer.timeoutSeconds", signal }, (stop) =>
        backend.complete(prompt, stop).catch((error: unknown) => Promise.reject(asWriterError(who, error))),
      );
    } catch (error) {
      if (signal?.aborted || error instanceof WriterError || !(error instanceof StillroomError)) throw error;
      // Only the deadline's own error is left.
      throw new WriterError("timeout", error.message, { spent: { tokensIn, tokensOut: 0 } });
    }
  }

  return {
    ask: (question) => queued(() => answer(question)),
    async roomFor(question) {
      const { contextTokens } = await connected(question.signal);
      const { system, maxTokens } = toPrompt({ ...question, input: "" });
      // In a small context, thinking must not crowd out what there is to think about.
      const usable = Math.min(contextTokens - Math.min(thinkingTokens, contextTokens / 4), maxTokensPerRun);
      return Math.max(0, Math.floor(usable - estimateTokens(system) - maxTokens) * BYTES_PER_TOKEN);
    },
    async close() {
      const backend = await connecting?.catch(() => undefined);
      await backend?.close?.();
    },
  };
}

type Connect = (signal?: AbortSignal) => Promise<Backend>;

function chooseBackend(settings: Settings, options: OpenOptions): Connect | undefined {
  const { agent, command, url, model } = settings.writer;
  if (agent) return (signal) => agentBackend(agent, settings, signal);
  if (command) return async () => commandBackend(command, settings);
  if (url) return async () => remoteBackend(url, settings);
  if (model) return async (signal) => localBackend(await modelFile(settings, model, { signal, ...options }), settings);
  return undefined;
}

function asWriterError(who: string, cause: unknown): WriterError {
  if (cause instanceof WriterError) return cause;
  const message = cause instanceof StillroomError ? cause.message : `${who} failed: ${reasonOf(cause)}.`;
  return new WriterError("outage", message, { cause });
}

function toPrompt({ instructions, input, schema, maxTokens }: Question<unknown>): Prompt {
  const { $schema, ...jsonSchema } = z.toJSONSchema(schema, { io: "input" });
  const system = `${instructions}\n\nReply with JSON alone, fitting this schema: ${JSON.stringify(jsonSchema)}`;
  return { system, input, jsonSchema, maxTokens };
}

function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
