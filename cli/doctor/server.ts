import { codeOf, messageOf } from "../../notes/errors.js";
import { callRemote, serverOf } from "../../notes/remote.js";
import type { Settings } from "../../notes/settings/load.js";
import { queuedDigests } from "../../promoters/digest/outbox.js";
import { type Finding, fault, ok, warning } from "./finding.js";

const TIMEOUT_MS = 5000;
const FIXES: Record<string, string> = {
  unauthorized:
    "Make a token on the server with `stillroom token create --unscoped --access write`, and put it in STILLROOM_TOKEN.",
  forbidden: "On the server, add the name in STILLROOM_URL to server.allowedHosts.",
};

/** Whether the server that STILLROOM_URL names answers this machine's token, and has all its digests. */
export async function checkServer({ env, paths }: Settings): Promise<Finding[]> {
  const server = serverOf(env);
  if (!server) return [];
  const answer = await callRemote(server, "list", { limit: 1 }, TIMEOUT_MS).then(
    () => ok(`${server.url} answers.`),
    (error) =>
      fault(
        messageOf(error),
        FIXES[codeOf(error) ?? ""] ?? "Run `stillroom up` on the server, and check STILLROOM_URL.",
      ),
  );
  const { length } = await queuedDigests(paths);
  return length > 0
    ? [answer, warning(`Digests that wait for the server: ${length}.`, "`stillroom run digest` sends them.")]
    : [answer];
}
