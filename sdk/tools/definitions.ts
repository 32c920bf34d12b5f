import type { Output } from "../client/index.js";

export type Field = {
  type: "string" | "number" | "boolean" | "array";
  description?: string;
  enum?: string[];
  items?: { type: "string" };
};

/** A tool as a model is shown it. */
export interface Declaration {
  description: string;
  /** All that a model may give. No part of a scope is among them. */
  fields: Record<string, Field>;
  required: string[];
  defaults: Record<string, unknown>;
}

export type ToolName = "remember" | "recall" | "context" | "resume" | "getMemory" | "update" | "feedback" | "forget";

const EXCERPT_CHARS = 300;

const problems = (degraded: string[]): object => (degraded.length > 0 ? { degraded } : {});

/** What a model is told of each result. */
export const BRIEFS: { [Name in ToolName]: (result: Output<Name>) => object } = {
  remember: ({ id, outcome, redacted }) => ({ id, outcome, ...(redacted.length > 0 && { redacted }) }),
  recall: ({ hits, notices, degraded }) => ({
    hits: hits.map(({ id, excerpt, createdAt, outdatedBy, later }) => ({
      id,
      text: excerpt,
      date: createdAt.slice(0, 10),
      outdatedBy,
      later,
    })),
    notices,
    ...problems(degraded),
  }),
  context: ({ text, degraded }) => ({ text, ...problems(degraded) }),
  resume: ({ text, memories, quoted }) => ({
    text,
    newest: memories
      .filter(({ id }) => !quoted.includes(id))
      .map(({ id, text }) => ({ id, text: text.slice(0, EXCERPT_CHARS).replace(/\p{Cs}$/u, "") })),
  }),
  getMemory: ({ id, text, status, createdAt }) => ({ id, text, status, date: createdAt.slice(0, 10) }),
  update: ({ id }) => ({ id, outcome: "updated" }),
  feedback: ({ id, feedback }) => ({ id, feedback }),
  forget: ({ id }) => ({ id, outcome: "forgotten" }),
};
