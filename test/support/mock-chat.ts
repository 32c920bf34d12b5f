import { mockServer, sendJson } from "./mock-server.js";

/** `{ json }` answers (or lies), `{ text }` says something that need not be JSON, and `{ status }` refuses. */
export type ChatReply =
  { json: unknown } | { text: string } | { status: number; error?: string } | "hang" | "rate-limit";

export interface ChatQuestion {
  system: string;
  input: string;
  /** The whole request. */
  body: any;
}

type Script = ChatReply | ((question: ChatQuestion) => ChatReply);

/**
 * An OpenAI-compatible chat server: `makeHome({ writer: { url: chat.url, timeoutSeconds: 0.3 } })`.
 * `reply(...)` changes what it does from then on, and `questions` holds what it was asked.
 */
export async function mockChat(script: Script) {
  const questions: ChatQuestion[] = [];
  const server = await mockServer(({ path, body }, response) => {
    if (path !== "/v1/chat/completions") return sendJson(response, 404, { error: { message: "No such route" } });
    const question = { system: body.messages[0].content, input: body.messages.at(-1).content, body };
    questions.push(question);
    const reply = typeof script === "function" ? script(question) : script;
    if (reply === "hang") return;
    if (reply === "rate-limit") return sendJson(response, 429, { error: { message: "Rate limit reached" } });
    if ("status" in reply) return sendJson(response, reply.status, { error: { message: reply.error ?? "Failed" } });
    const content = "text" in reply ? reply.text : JSON.stringify(reply.json);
    sendJson(response, 200, {
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: {
        prompt_tokens: Math.ceil((question.system.length + question.input.length) / 4),
        completion_tokens: Math.ceil(content.length / 4),
      },
    });
  });
  const reply = (next: Script) => {
    script = next;
  };
  return { ...server, url: `${server.origin}/v1`, questions, reply };
}
