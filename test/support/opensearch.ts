/** A node on loopback, as `.ci/opensearch` starts it. Empty when there is none, and its tests are then skipped. */
export const OPENSEARCH = process.env.STILLROOM_TEST_OPENSEARCH ?? "";

/** Settings for it. A node that has just started may take seconds over its first search. */
export const ON_CLUSTER = { opensearch: { url: OPENSEARCH, timeoutSeconds: 30 } };
