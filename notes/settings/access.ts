import { z } from "zod";
import { SCOPE_KEYS, scopeSchema } from "../scope.js";
import { textList, webAddress } from "./core.js";

/** Who may call the services. */
export const accessSettings = {
  auth: z
    .strictObject({
      required: z.boolean().default(false).describe("Demand a token on loopback too. Any other address always does."),
      scope: scopeSchema.strict().optional().describe("A ceiling for callers that have no token."),
      ratePerMinute: z.int().min(0).default(6000).describe("Requests for each token that sets no rate. 0 is no limit."),
      introspection: z
        .strictObject({
          url: webAddress.describe("An OAuth2 server's introspection endpoint (RFC 7662)."),
          clientId: z.string().optional().describe("Stillroom's own, for basic authentication there."),
          clientSecretEnv: z.string().optional().describe("The environment variable that holds its secret."),
          audience: z.string().optional().describe("If set, a token's `aud` must include it."),
          readScopes: textList.default(["stillroom:read"]).describe("Any of these OAuth2 scopes allows reading."),
          writeScopes: textList.default(["stillroom:write"]).describe("Any of these allows reading and writing."),
          claims: z
            .partialRecord(z.enum(SCOPE_KEYS), z.string())
            .default({ app: "client_id" })
            .describe("The claim that gives each part of the caller's scope, such as `user: sub`."),
          cacheSeconds: z.number().min(0).max(3600).default(30).describe("How long an answer is trusted."),
        })
        .optional(),
    })
    .prefault({}),
};
