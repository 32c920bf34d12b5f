import { z } from "zod";

const port = (fallback: number): z.ZodDefault<z.ZodInt> => z.int().min(0).max(65_535).default(fallback);
const cron = (fallback: string): z.ZodDefault<z.ZodType<string | false>> =>
  z.union([z.string(), z.literal(false)]).default(fallback);

/** A list, which may be written as its only item. */
export const textList = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()));

export const webAddress = z.url({
  protocol: /^https?$/,
  error: "give an address that starts with http:// or https://",
});

export const collectionFields = {
  path: z.string().min(1).describe("The folder to index."),
  pattern: z.string().min(1).optional().describe("Which files are notes. Default: `**/*.md`."),
  ignore: textList.optional().describe("Globs to leave out."),
  includeByDefault: z.boolean().optional().describe("False keeps it out of searches that do not name it."),
  inject: z.boolean().optional().describe("False keeps hooks from quoting it unasked. Searches still find it."),
  context: z.record(z.string(), z.string()).optional().describe("Descriptions by path prefix, returned with hits."),
};

/** Folders, ports, indexes and the schedule. */
export const coreSettings = {
  collections: z
    .record(z.string().regex(/^[^/\\]+$/, "a collection's name cannot hold a slash"), z.strictObject(collectionFields))
    .default({})
    .describe("Folders to index, by name. `memory`, `session-digests` and `skills` move Stillroom's own."),
  server: z
    .strictObject({
      host: z.string().default("127.0.0.1").describe("The address that every service listens on."),
      allowedHosts: textList.default([]).describe("Host and Origin names to accept besides loopback."),
    })
    .prefault({}),
  ports: z
    .strictObject({
      metadata: port(8490).describe("The metadata index's MCP server."),
      fulltext: port(8491).describe("The full-text index's MCP server."),
      semantic: port(8181).describe("The semantic index's MCP server."),
      memory: port(8492).describe("The HTTP API, the memory's MCP server and the dashboard."),
    })
    .prefault({}),
  scan: z
    .strictObject({
      everySeconds: z
        .number()
        .min(0.1)
        .default(3)
        .describe("The least pause between scans of a collection. A large one waits longer."),
      watch: z.boolean().default(true).describe("Also watch the folders, to see a change at once."),
    })
    .prefault({}),
  opensearch: z
    .strictObject({
      url: textList
        .pipe(z.array(webAddress))
        .optional()
        .describe("One node's address, or several. Unset, full text is SQLite's FTS5."),
      index: z
        .string()
        .regex(/^[a-z0-9][a-z0-9_-]*$/, "use lower-case letters, digits, - and _")
        .default("stillroom")
        .describe("The start of the alias's name. This installation's id follows it."),
      timeoutSeconds: z
        .number()
        .positive()
        .default(3)
        .describe("How long a search waits for a node before FTS5 answers."),
      vectors: z
        .boolean()
        .default(false)
        .describe("Search the vectors there too, and hold none in memory. The cluster needs the k-NN plugin."),
      shards: z.int().min(1).default(1).describe("Primary shards of a new index."),
      replicas: z.int().min(0).optional().describe("Default: one where the cluster has a second node."),
      username: z.string().optional().describe("For basic authentication."),
      password: z.string().optional().describe("Default: the variable STILLROOM_OPENSEARCH_PASSWORD."),
      caFile: z.string().optional().describe("A PEM file of certificates to trust."),
      aws: z
        .strictObject({
          region: z.string().describe("Such as `eu-west-1`."),
          service: z.enum(["es", "aoss"]).default("es").describe("`aoss` for OpenSearch Serverless."),
        })
        .optional()
        .describe("Sign requests with SigV4, using the AWS_* variables."),
    })
    .prefault({}),
  schedule: z
    .strictObject({
      digest: cron("*/15 * * * *").describe("Turns transcripts into digests."),
      promote: cron("*/5 * * * *").describe("Turns what will still matter into working notes."),
      distil: cron("0 7 * * 1").describe("Gathers working notes into distilled pages."),
      expire: cron("0 3 * * *").describe("Moves expired notes out of recall."),
      archive: cron("30 2 * * *").describe("Copies every new version to the archive."),
    })
    .prefault({})
    .describe("A cron expression in local time for each job, or `false` for never."),
};
