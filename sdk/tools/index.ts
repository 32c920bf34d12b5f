import { DECLARATIONS } from "./declarations.js";
import type { ToolName } from "./definitions.js";
import { type Backend, type Parameters, type Reply, strictly, type Tool, toolFor } from "./tool.js";

export type { Backend, Reply, Tool, ToolName };

export interface ToolOptions {
  /** Default: all of them. */
  only?: readonly ToolName[];
  /** Put before each name, such as `memory_`, where an agent has other tools too. */
  prefix?: string;
}

interface StrictFunction {
  name: string;
  description: string;
  parameters: ReturnType<typeof strictly>;
  strict: true;
}

/** One vendor's tool use. `answer` runs the calls in order, and passes over whatever is not a call of these tools. */
interface Dialect<Definition, Item, Answer> {
  definitions: Definition[];
  answer(items: readonly Item[] | null | undefined): Promise<Answer[]>;
}

export interface MemoryTools {
  /** For any other framework. */
  all: Tool[];
  /** OpenAI's Chat Completions: `answer` takes a message's `tool_calls`. */
  chat: Dialect<
    { type: "function"; function: StrictFunction },
    { id: string; function?: { name: string; arguments: string } },
    { role: "tool"; tool_call_id: string; content: string }
  >;
  /** OpenAI's Responses: `answer` takes a response's `output`. */
  responses: Dialect<
    { type: "function" } & StrictFunction,
    { type: string; call_id?: string | null; name?: string | null; arguments?: unknown },
    { type: "function_call_output"; call_id: string; output: string }
  >;
  /** Anthropic's Messages: `answer` takes a message's `content`. */
  anthropic: Dialect<
    { name: string; description: string; input_schema: Parameters },
    { type: string; id?: string; name?: string; input?: unknown },
    { type: "tool_result"; tool_use_id: string; content: string; is_error: boolean }
  >;
  /** The OpenAI Agents SDK: pass each to its `tool`. */
  agents: (StrictFunction & { execute(input: unknown): Promise<string> })[];
}

type ToolCall = [id: string | null | undefined, name: unknown, given: unknown];

/** Memory as a model's tools. Every call runs in the client's own scope: a model cannot say whose memory it wants. */
export function memoryTools(client: Backend, options: ToolOptions = {}): MemoryTools {
  const { only = Object.keys(DECLARATIONS) as ToolName[], prefix = "" } = options;
  const all = only.map((operation) => toolFor(client, operation, prefix + operation));

  async function dispatch(calls: readonly ToolCall[] = []): Promise<(Reply & { id: string })[]> {
    const replies = [];
    for (const [id, name, given] of calls) {
      const tool = all.find((one) => one.name === name);
      if (tool && id) replies.push({ id, ...(await tool.run(given)) });
    }
    return replies;
  }

  return {
    all,
    chat: {
      definitions: all.map((tool) => ({ type: "function", function: functionOf(tool) })),
      async answer(calls) {
        const replies = await dispatch(calls?.map((call) => [call.id, call.function?.name, call.function?.arguments]));
        return replies.map(({ id, content }) => ({ role: "tool", tool_call_id: id, content }));
      },
    },
    responses: {
      definitions: all.map((tool) => ({ type: "function", ...functionOf(tool) })),
      async answer(output) {
        const calls = output?.filter(({ type }) => type === "function_call");
        const replies = await dispatch(calls?.map((call) => [call.call_id, call.name, call.arguments]));
        return replies.map(({ id, content }) => ({ type: "function_call_output", call_id: id, output: content }));
      },
    },
    anthropic: {
      definitions: all.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
      async answer(blocks) {
        const calls = blocks?.filter(({ type }) => type === "tool_use");
        const replies = await dispatch(calls?.map(({ id, name, input }) => [id, name, input]));
        return replies.map(({ id, content, isError }) => ({
          type: "tool_result",
          tool_use_id: id,
          content,
          is_error: isError,
        }));
      },
    },
    agents: all.map((tool) => ({ ...functionOf(tool), execute: async (input) => (await tool.run(input)).content })),
  };
}

function functionOf({ name, description, parameters }: Tool): StrictFunction {
  return { name, description, parameters: strictly(parameters), strict: true };
}
