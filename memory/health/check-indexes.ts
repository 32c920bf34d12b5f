import type { Problem } from "../../indexers/metadata/metadata-index.js";
import type { Check, HealthProblem } from "./problem.js";

export const checkIndexes: Check = async ({ indexes, isHurried }) => {
  // The cluster's client is slow to load, and an index that is behind is no fault.
  const cluster = isHurried ? undefined : (await indexes.clusterIndexes()).find(({ problem }) => problem);
  const failures = { cluster_unavailable: cluster?.problem, model_unavailable: indexes.semantic.problem };
  return Object.entries(failures).flatMap(([code, message]): HealthProblem[] =>
    message ? [{ code, severity: "warning", message, command: "stillroom index" }] : [],
  );
};

/** What could not be looked at is neither searched nor archived. The rest is only read in part. */
export const checkNotes: Check = ({ indexes }) => {
  const all = indexes.metadata.problems();
  const linesOf = (...kinds: Problem["kind"][]): string[] =>
    all.filter(({ kind }) => kinds.includes(kind)).map(({ path, message }) => `${path}: ${message}`);
  const [unreadable, partial, duplicates] = [
    linesOf("unreadable"),
    linesOf("malformed", "skipped"),
    linesOf("duplicate"),
  ];
  const problems: HealthProblem[] = [
    {
      code: "notes_unreadable",
      severity: "fault",
      message: `${unreadable.length} of the notes and folders cannot be read.`,
      details: unreadable,
    },
    {
      code: "notes_read_in_part",
      severity: "warning",
      message: `${partial.length} of the notes and links could not be read in full.`,
      details: partial,
    },
    {
      code: "journal_damaged",
      severity: "fault",
      message: "The journal is damaged.",
      details: linesOf("damaged"),
      command: "stillroom index",
    },
    {
      code: "notes_duplicated",
      severity: "warning",
      message: `${duplicates.length} of the notes are there twice.`,
      details: duplicates,
    },
  ];
  return problems.filter(({ details }) => details?.length);
};
