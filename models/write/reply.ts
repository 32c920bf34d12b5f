import type { z } from "zod";
import { parseJson } from "../../notes/json.js";
import { oneLine, shorten } from "../../notes/text.js";
import { OUT_OF_QUOTA, type Usage, WriterError } from "./failure.js";

/** A notice about a quota is a line or two. A longer reply that mentions one is about something else. */
const LONGEST_NOTICE = 400;

/** Models that no grammar holds may think aloud first, fence their JSON, or put a sentence around it. */
export function readReply<Value>(who: string, text: string, schema: z.ZodType<Value>, spent: Usage): Value {
  const reply = text.replace(/^\s*<think>.*?<\/think>/s, "");
  const candidates = [
    reply,
    reply.split(/```(?:json)?/i)[1],
    reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1),
  ];
  const data = candidates.map((candidate) => parseJson(candidate ?? "")).find((value) => value !== undefined);
  if (data === undefined) {
    const message = `${who} did not reply in JSON: "${shorten(oneLine(reply), 120)}"`;
    const isNotice = reply.length <= LONGEST_NOTICE && !reply.includes("{") && OUT_OF_QUOTA.test(reply);
    throw isNotice ? new WriterError("outage", message) : new WriterError("bad-reply", message, { spent });
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const message = `${who} replied in the wrong shape (${issue?.path.join(".") || "top level"}: ${issue?.message}).`;
  throw new WriterError("bad-reply", message, { spent });
}
