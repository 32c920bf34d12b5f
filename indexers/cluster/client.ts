import { readFileSync } from "node:fs";
import { Client, type ClientOptions, errors } from "@opensearch-project/opensearch";
import { AwsSigv4Signer } from "@opensearch-project/opensearch/aws-v3";
import { messageOf } from "../../notes/errors.js";
import { expandPath } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";

/** A client that tries each configured node once before it gives up on a request. */
export function connectToCluster({ opensearch, paths, env }: Settings): Client {
  const { url = [], username, password = env.STILLROOM_OPENSEARCH_PASSWORD ?? "", caFile, aws } = opensearch;
  const options: ClientOptions = {
    nodes: url,
    maxRetries: url.length - 1,
    requestTimeout: 30_000,
    auth: username === undefined ? undefined : { username, password },
    ssl: caFile === undefined ? undefined : { ca: readAuthority(expandPath(paths.home, caFile)) },
  };
  const credentials = {
    accessKeyId: env.AWS_ACCESS_KEY_ID ?? "",
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? "",
    sessionToken: env.AWS_SESSION_TOKEN,
  };
  return new Client({ ...options, ...(aws && AwsSigv4Signer({ ...aws, getCredentials: async () => credentials })) });
}

function readAuthority(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new Error(`opensearch.caFile cannot be read (${messageOf(cause)})`, { cause });
  }
}

/** The client's own message for a refused login is only "Response Error". */
export function reasonOf(error: unknown): string {
  const status = error instanceof errors.ResponseError ? error.statusCode : undefined;
  if (status !== 401 && status !== 403) return messageOf(error);
  return `it refused access (${status}). Check opensearch.username and STILLROOM_OPENSEARCH_PASSWORD, or opensearch.aws`;
}
