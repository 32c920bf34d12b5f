import { readFileSync } from "node:fs";
import { Client, type ClientOptions } from "@opensearch-project/opensearch";
import { AwsSigv4Signer } from "@opensearch-project/opensearch/aws-v3";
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
    ssl: caFile === undefined ? undefined : { ca: readFileSync(expandPath(paths.home, caFile)) },
  };
  const credentials = {
    accessKeyId: env.AWS_ACCESS_KEY_ID ?? "",
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? "",
    sessionToken: env.AWS_SESSION_TOKEN,
  };
  return new Client({ ...options, ...(aws && AwsSigv4Signer({ ...aws, getCredentials: async () => credentials })) });
}
