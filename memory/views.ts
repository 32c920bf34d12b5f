import { audit } from "./audit/audit.js";
import { revert, runs } from "./audit/revert.js";
import { insights, procedures, reflections } from "./browse/lessons.js";
import { profile } from "./browse/profile.js";
import { timeline } from "./browse/timeline.js";
import { consolidate } from "./consolidate.js";
import { graph } from "./graph/around.js";
import { entities, graphSize, mentions, similarEntities } from "./graph/entities.js";
import { hints } from "./graph/hints.js";
import { mergeEntities, relate } from "./graph/relate.js";
import { health } from "./health/health.js";
import { modelUse } from "./health/model-use.js";
import { overview } from "./health/overview.js";
import { bringBack, searchArchived } from "./inspect/archived.js";
import { dialogue } from "./inspect/dialogue.js";
import { note } from "./inspect/note.js";
import { difference, versions } from "./inspect/versions.js";
import { why } from "./inspect/why.js";
import type { Operation } from "./operation.js";
import { lessons } from "./projects/lessons.js";
import { reflect } from "./reflect.js";
import { resume } from "./resume/resume.js";
import { accept, conflicts, reject, review, settle, unreject } from "./review/review.js";
import { cancelSleep, sleep, sleepStatus, sleeps } from "./sleep/sleep.js";
import { tidy } from "./tidy/tidy.js";
import { untidy } from "./tidy/untidy.js";
import { exportNotes } from "./transfer/export.js";
import { importLines } from "./transfer/import.js";
import { whoami } from "./whoami.js";

/** The operations around the verbs. */
export const VIEWS = {
  resume,
  timeline,
  profile,
  lessons,
  procedures,
  insights,
  reflections,
  entities,
  mentions,
  graph,
  graphSize,
  relate,
  mergeEntities,
  similarEntities,
  hints,
  review,
  accept,
  reject,
  unreject,
  conflicts,
  settle,
  overview,
  health,
  modelUse,
  whoami,
  audit,
  revert,
  runs,
  note,
  dialogue,
  why,
  versions,
  difference,
  searchArchived,
  bringBack,
  sleep,
  sleepStatus,
  sleeps,
  cancelSleep,
  tidy,
  untidy,
  consolidate,
  reflect,
  export: exportNotes,
  import: importLines,
} satisfies Record<string, Operation>;
