import type { ServerResponse } from "node:http";
import { sendJson } from "../mock-server.js";

/** What the model does next: it answers, or calls a tool. A tool whose `input` is a string takes free text. */
export type Step = { text: string } | { tool: string; input: object | string; namespace?: string };

/** What every reply claims to have cost. */
export const USAGE = { tokensIn: 1234, tokensOut: 56 };

export interface Protocol {
  route: RegExp;
  /** The names of the tools that a request offers. */
  tools(body: any): string[];
  reply(response: ServerResponse, step: Step, call: { id: string; body: any }): void;
}

function stream(response: ServerResponse, events: Record<string, unknown>[]) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
}

const anthropicMessages: Protocol = {
  route: /\/messages(?:\?|$)/,
  tools: (body) => (body.tools ?? []).map((tool: any) => tool.name),
  reply(response, step, { id, body }) {
    const usage = { input_tokens: USAGE.tokensIn, output_tokens: 0 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, content: [], usage };
    const [block, delta, reason] =
      "text" in step
        ? [{ type: "text", text: "" }, { type: "text_delta", text: step.text }, "end_turn"]
        : [
            { type: "tool_use", id: `toolu_${id}`, name: step.tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(step.input) },
            "tool_use",
          ];
    stream(response, [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: USAGE.tokensOut } },
      { type: "message_stop" },
    ]);
    response.end();
  },
};

function responsesItem(step: Step, id: string) {
  if ("text" in step) {
    return { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: step.text }] };
  }
  const call = { call_id: `call_${id}`, name: step.tool, namespace: step.namespace };
  return typeof step.input === "string"
    ? { ...call, type: "custom_tool_call", input: step.input }
    : { ...call, type: "function_call", arguments: JSON.stringify(step.input) };
}

const openaiResponses: Protocol = {
  route: /\/responses(?:\?|$)/,
  // Tools may also be offered as items of the input, and may be grouped in namespaces.
  tools: (body) =>
    [body, ...(Array.isArray(body.input) ? body.input : [])]
      .flatMap((holder) => holder.tools ?? [])
      .flatMap((tool) => tool.tools ?? tool)
      .map((tool) => tool.name ?? tool.type),
  reply(response, step, { id }) {
    const { tokensIn, tokensOut } = USAGE;
    const usage = { input_tokens: tokensIn, output_tokens: tokensOut, total_tokens: tokensIn + tokensOut };
    stream(response, [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item: responsesItem(step, id) },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]);
    response.end();
  },
};

const chatCompletions: Protocol = {
  route: /\/chat\/completions(?:\?|$)/,
  tools: (body) => (body.tools ?? []).map((tool: any) => tool.function?.name),
  reply(response, step, { id, body }) {
    const { tokensIn, tokensOut } = USAGE;
    const usage = { prompt_tokens: tokensIn, completion_tokens: tokensOut, total_tokens: tokensIn + tokensOut };
    const head = { id: `chat_${id}`, created: 1, model: body.model };
    const call = "tool" in step && { name: step.tool, arguments: JSON.stringify(step.input) };
    const message = call
      ? { role: "assistant", tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] }
      : { role: "assistant", content: "text" in step && step.text };
    const finish_reason = call ? "tool_calls" : "stop";
    if (!body.stream) {
      const choices = [{ index: 0, message, finish_reason }];
      return sendJson(response, 200, { ...head, object: "chat.completion", choices, usage });
    }
    stream(response, [
      { ...head, object: "chat.completion.chunk", choices: [{ index: 0, delta: message }] },
      { ...head, object: "chat.completion.chunk", choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ]);
    response.end("data: [DONE]\n\n");
  },
};

const gemini: Protocol = {
  route: /:streamGenerateContent/,
  tools: (body) =>
    (body.tools ?? []).flatMap((tool: any) => tool.functionDeclarations ?? []).map(({ name }: any) => name),
  reply(response, step) {
    const part = "text" in step ? step : { functionCall: { name: step.tool, args: step.input } };
    const usageMetadata = { promptTokenCount: USAGE.tokensIn, candidatesTokenCount: USAGE.tokensOut };
    stream(response, [
      { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata },
    ]);
    response.end();
  },
};

export const PROTOCOLS = [anthropicMessages, openaiResponses, chatCompletions, gemini];
