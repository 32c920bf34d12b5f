import { mockServer, sendJson } from "../mock-server.js";
import { PROTOCOLS, type Step } from "./protocols.js";

/** A step, one that depends on the request, or the provider's refusal of the request. */
export type Scripted = Step | ((request: ModelRequest) => Step) | { status: number; error: object };

export interface ModelRequest {
  body: any;
  /** The whole request as JSON, in which to look for what the model was told. */
  text: string;
  tools: string[];
}

/**
 * A model that real agents can talk to. Each request takes the next step of the script, and the last step repeats.
 * An agent's requests on the side, as for a title, take none if `isAside` knows them.
 */
export async function scriptedModel(isAside: (request: ModelRequest) => boolean = () => false) {
  let steps: Scripted[] = [];
  let requests: ModelRequest[] = [];
  const server = await mockServer(({ path, body }, response) => {
    const protocol = PROTOCOLS.find(({ route }) => route.test(path));
    if (!protocol || !body) return sendJson(response, 404, { error: { message: "No such route" } });
    const request = { body, text: JSON.stringify(body), tools: protocol.tools(body) };
    const call = { id: crypto.randomUUID().slice(0, 8), body };
    if (isAside(request)) return protocol.reply(response, { text: "A title" }, call);
    requests.push(request);
    const next = (steps.length > 1 ? steps.shift() : steps[0]) ?? { text: "Done." };
    const step = typeof next === "function" ? next(request) : next;
    if ("status" in step) sendJson(response, step.status, { type: "error", error: step.error });
    else protocol.reply(response, step, call);
  });
  return {
    origin: server.origin,
    /** Starts a script, and gives the list that its requests will be put in. */
    script(...next: Scripted[]) {
      steps = next;
      requests = [];
      return requests;
    },
  };
}
