import type { Operation } from "./operation.js";

/** The operations around the verbs. */
export const VIEWS = {} satisfies Record<string, Operation>;
