import { StillroomError } from "./errors.js";
import { isMapping } from "./json.js";

/** An HTTP request's JSON. No body is an empty object. */
export async function jsonBody({ req }: { req: { text(): Promise<string> } }): Promise<unknown> {
  const text = await req.text();
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch (cause) {
    throw new StillroomError("invalid_input", "The request's body is not JSON.", { cause });
  }
}

/** A body that must be an object. */
export function requestFields(body: unknown): Record<string, unknown> {
  if (isMapping(body)) return body;
  throw new StillroomError("invalid_input", "The request's body must be a JSON object.");
}
