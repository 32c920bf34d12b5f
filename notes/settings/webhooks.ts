import { z } from "zod";
import { scopeSchema } from "../scope.js";
import { textList, webAddress } from "./core.js";

const webhookSchema = z.strictObject({
  url: webAddress.describe("Where each event is posted."),
  secretEnv: z.string().min(1).describe("The environment variable that holds the signing secret."),
  events: textList.optional().describe("Journal events to send, such as `write` or `forget`. Default: all but `use`."),
  scope: scopeSchema.strict().optional().describe("Send only what happens within this scope."),
});

export type WebhookConfig = z.output<typeof webhookSchema>;

export const webhookSettings = {
  webhooks: z.array(webhookSchema).max(20).default([]).describe("Who is told of each change."),
};
