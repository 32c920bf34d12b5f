import type { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { parseJson } from "../notes/json.js";
import type { Environment } from "../notes/paths.js";
import { decodeText, oneLine, readAtMost, shorten } from "../notes/text.js";
import { reasonOf, unavailable } from "./errors.js";

const MOST_REPLY_BYTES = 32 * 1024 * 1024;

/** A server's answer with a status that is not success. */
export class Refusal extends StillroomError {
  constructor(
    readonly status: number,
    /** What the server said. */
    readonly said: string,
    message: string,
  ) {
    super("model_unavailable", message);
  }
}

interface EndpointSettings {
  /** Its section of the settings, for messages. */
  section: "embedding" | "writer";
  url: string;
  apiKeyEnv?: string;
}

/** One route of an OpenAI-compatible server. Every failure is `model_unavailable`, and none repeats the key. */
export class Endpoint {
  /** Names the server at the start of a sentence. */
  readonly who: string;
  private readonly url: URL;
  private readonly key: string | undefined;
  private readonly section: string;

  /** The address may be the server's alone, end in `/v1`, or include the route. */
  constructor({ section, url, apiKeyEnv }: EndpointSettings, route: string, env: Environment) {
    this.section = section;
    this.url = new URL(url);
    const base = this.url.pathname.replace(/\/+$/, "") || "/v1";
    this.url.pathname = base.endsWith(route) ? base : base + route;
    this.who = `The ${section} server at ${this.url.origin}`;
    this.key = apiKeyEnv && env[apiKeyEnv]?.trim();
    // The name is not repeated, in case it is the key itself.
    if (apiKeyEnv && !this.key) throw unavailable(`The variable that ${section}.apiKeyEnv names is not set. Set it.`);
  }

  async post<Schema extends z.ZodType>(body: object, schema: Schema, signal: AbortSignal): Promise<z.output<Schema>> {
    const { status, text } = await this.exchange(body, signal).catch((error: unknown) => {
      const reason = this.quote(reasonOf(error));
      throw unavailable(`${this.who} gave no usable answer (${reason}). Start it, or check ${this.section}.url.`);
    });
    if (status >= 300) {
      const said = this.quote(text);
      throw new Refusal(status, said, `${this.who} answered ${status}: ${said} ${this.advise(status)}`);
    }
    const reply = schema.safeParse(parseJson(text));
    if (reply.success) return reply.data;
    throw unavailable(`${this.who} did not answer in OpenAI's format: ${this.quote(text)} Check ${this.section}.url.`);
  }

  private async exchange(body: object, signal: AbortSignal): Promise<{ status: number; text: string }> {
    const response = await fetch(this.url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(this.key && { authorization: `Bearer ${this.key}` }) },
      body: JSON.stringify(body),
      // Notes go to the address in settings, and nowhere else.
      redirect: "manual",
      signal,
    });
    const reply = await readAtMost(response.body ?? [], MOST_REPLY_BYTES, "the reply");
    return { status: response.status, text: decodeText(reply) };
  }

  private quote(text: string): string {
    return shorten(oneLine((this.key ? text.replaceAll(this.key, "[key]") : text).slice(0, 2000)), 300);
  }

  private advise(status: number): string {
    if (status === 401 || status === 403) return `Check ${this.section}.apiKeyEnv.`;
    if (status === 429 || status >= 500) return "Try again later.";
    return `Check ${this.section}.url and ${this.section}.model.`;
  }
}
