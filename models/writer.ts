import { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { parseJson } from "../notes/json.js";
import { makeQueue } from "../notes/queue.js";
import type { Settings } from "../notes/settings/load.js";
import { oneLine, shorten } from "../notes/text.js";
import { within } from "./deadline.js";
import { reasonOf, unavailable } from "./errors.js";
import { modelFile, type OpenOptions } from "./fetch/model-file.js";
import type { Backend, Completion, Prompt } from "./write/backend.js";
import { commandBackend } from "./write/command.js";
import { localBackend } from "./write/local.js";
import { remoteBackend } from "./write/remote.js";

export interface Question<Value> {
  instructions: string;
  /** The evidence. Redact it first: it may leave this machine. */
  input: string;
  schema: z.ZodType<Value>;
  /** The most that the reply may take. */
  maxTokens: number;
  signal?: AbortSignal;
}

export interface Answer<Value> {
  value: Value;
  tokensIn: number;
  tokensOut: number;
}

/** A language model for one run of a job. */
export interface Writer {
  /**
   * The value fits the schema, and may still be untrue. Questions are answered one at a time. A hang, a refusal, a reply
   * of another shape, and a question that could pass `writer.maxTokensPerRun` all throw `model_unavailable`.
   */
  ask<Value>(question: Question<Value>): Promise<Answer<Value>>;
  close(): Promise<void>;
}

/** Undefined when settings name no model. Nothing is loaded or called before the first question. */
export async function openWriter(settings: Settings, options: OpenOptions = {}): Promise<Writer | undefined> {
  const connect = chooseBackend(settings, options);
  if (!connect) return undefined;
  const { maxTokensPerRun, timeoutSeconds } = settings.writer;
  let connecting: Promise<Backend> | undefined;
  const queued = makeQueue();
  let spent = 0;

  const answer = async <Value>(question: Question<Value>): Promise<Answer<Value>> => {
    const prompt = toPrompt(question);
    const estimate = estimateTokens(prompt.system + prompt.input);
    if (spent + estimate + prompt.maxTokens > maxTokensPerRun) {
      throw unavailable(`This run has reached its ${maxTokensPerRun} tokens. Raise writer.maxTokensPerRun to do more.`);
    }
    connecting ??= connect(question.signal);
    const backend = await connecting;
    // A question that fails may still have been paid for.
    spent += estimate;
    const { text, tokensIn = estimate, tokensOut = estimateTokens(text) } = await complete(backend, prompt, question);
    spent += tokensIn - estimate + tokensOut;
    return { value: readReply(backend, text, question.schema), tokensIn, tokensOut };
  };

  function complete(backend: Backend, prompt: Prompt, { signal }: Question<unknown>): Promise<Completion> {
    const { who } = backend;
    return within({ who, seconds: timeoutSeconds, setting: "writer.timeoutSeconds", signal }, (stop) =>
      backend.complete(prompt, stop).catch((error: unknown) => {
        throw error instanceof StillroomError ? error : unavailable(`${who} failed: ${reasonOf(error)}.`, error);
      }),
    );
  }

  return {
    ask: (question) => queued(() => answer(question)),
    async close() {
      const backend = await connecting?.catch(() => undefined);
      await backend?.close?.();
    },
  };
}

type Connect = (signal?: AbortSignal) => Promise<Backend>;

function chooseBackend(settings: Settings, options: OpenOptions): Connect | undefined {
  const { command, url, model } = settings.writer;
  if (command) return async () => commandBackend(command, settings);
  if (url) return async () => remoteBackend(url, settings);
  if (model) return async (signal) => localBackend(await modelFile(settings, model, { signal, ...options }), settings);
  return undefined;
}

function toPrompt({ instructions, input, schema, maxTokens }: Question<unknown>): Prompt {
  const { $schema, ...jsonSchema } = z.toJSONSchema(schema, { io: "input" });
  const system = `${instructions}\n\nReply with JSON alone, fitting this schema: ${JSON.stringify(jsonSchema)}`;
  return { system, input, jsonSchema, maxTokens };
}

/** On the high side for English, and about right for scripts of three bytes a character. */
function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

/** Models that no grammar holds may think aloud first, fence their JSON, or put a sentence around it. */
function readReply<Value>({ who }: Backend, text: string, schema: z.ZodType<Value>): Value {
  const reply = text.replace(/^\s*<think>.*?<\/think>/s, "");
  const candidates = [
    reply,
    reply.split(/```(?:json)?/i)[1],
    reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1),
  ];
  const data = candidates.map((candidate) => parseJson(candidate ?? "")).find((value) => value !== undefined);
  if (data === undefined) throw unavailable(`${who} did not reply in JSON: "${shorten(oneLine(reply), 120)}"`);
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw unavailable(`${who} replied in the wrong shape (${issue?.path.join(".") || "top level"}: ${issue?.message}).`);
}
