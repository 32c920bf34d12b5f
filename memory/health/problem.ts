import { z } from "zod";
import type { Indexes } from "../../indexers/indexes.js";

export const problemSchema = z.object({
  code: z.string().describe("Stable, such as `job_failed` or `archive_missing`."),
  severity: z
    .enum(["fault", "warning"])
    .describe("With a `fault`, memory is being lost or is falling behind, and each new session is told."),
  message: z.string().describe("Plain sentences, with no markup and no times."),
  details: z.array(z.string()).optional().describe("One line for each file or the like."),
  command: z.string().optional().describe("Puts it right, or says more."),
  since: z.string().optional().describe("The instant from which it has been so, as far as that is known."),
  job: z.string().optional(),
});

export type HealthProblem = z.output<typeof problemSchema>;

export interface Checkup {
  indexes: Indexes;
  now: Date;
  /** A session is waiting to start, so nothing slow may be waited for. */
  isHurried: boolean;
}

/** Looks at the present state and writes nothing, so a problem is reported for exactly as long as it lasts. */
export type Check = (checkup: Checkup) => HealthProblem[] | Promise<HealthProblem[]>;

/** One line for a terminal or an agent. */
export function describeProblem({ message, details = [], command }: HealthProblem): string {
  const more = details.length > 1 ? `(And ${details.length - 1} more.)` : undefined;
  const [first] = details.map((line) => line.replace(/\.?$/, "."));
  return [message, first, more, command && `Run \`${command}\`.`].filter(Boolean).join(" ");
}
