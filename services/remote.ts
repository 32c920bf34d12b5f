import { type Environment, resolvePaths } from "../notes/paths.js";
import { bearerOf, type Remote, serverOf } from "../notes/remote.js";
import { KEY_HEADER, readAddress } from "./address.js";

/** The service that commands and hooks should ask: the one that STILLROOM_URL names, else this HOME's if it runs. */
export function findRemote(env: Environment): Remote | undefined {
  const server = serverOf(env);
  if (server) return server;
  const address = readAddress(resolvePaths(env));
  return address && { url: address.url, headers: bearerOf(env) ?? { [KEY_HEADER]: address.key }, isElsewhere: false };
}
