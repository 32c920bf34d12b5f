export { type Client, type ClientOptions, createClient } from "./client.js";
export { StillroomError } from "./error.js";
export type { CallOptions, Input, OperationName, Output, Scope } from "./operations.js";
export { createResilientClient, type ResilientClient, type ResilientOptions } from "./resilient.js";
export { type RunOptions, WorkflowRun } from "./workflow.js";
