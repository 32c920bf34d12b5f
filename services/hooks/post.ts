import { createHash } from "node:crypto";
import type { Paths } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { readAddress } from "../address.js";

// Where an agent posts a hook's input in place of running a command. `connect` and the route both go by this.

/** The agent fills it from its own STILLROOM_DISABLE. */
export const DISABLE_HEADER = "X-Stillroom-Disable";

/** Tells this HOME's service from another person's that has the same port. It is no secret, and grants nothing. */
export function installationId(paths: Paths): string {
  return createHash("sha256").update(paths.state).digest("hex").slice(0, 8);
}

/**
 * The address below which the running service takes hooks. A posted hook carries no token, so there is none where the
 * service wants one or the agent is confined by one. Nor is there for a port that the next start may not have.
 */
export function postAddress({ paths, env, auth, server, ports }: Settings): string | undefined {
  const needsToken = auth.required || env.STILLROOM_TOKEN || !["127.0.0.1", "localhost", "::1"].includes(server.host);
  if (needsToken || env.STILLROOM_URL || ports.memory === 0) return undefined;
  const url = readAddress(paths)?.url;
  return url && `${url}/hooks/${installationId(paths)}`;
}
