// All that compat/ and workflows/ may use of the rest.
export { callerFor } from "../access/authentication.js";
export {
  type Caller,
  exactly,
  mayChange,
  narrowed,
  narrowedToWrite,
  OWNER_PARTS,
  visibleTo,
} from "../access/caller.js";
export { type Condition, type Filter, FORGOTTEN, facet, scopePart, withinScope } from "../indexers/filter.js";
export { fold, wordsOf } from "../indexers/fulltext/terms.js";
export { EDGE_KIND, statedEdgesOf } from "../indexers/graph/derive.js";
export { entityKey } from "../indexers/graph/names.js";
export type { Indexes } from "../indexers/indexes.js";
export { statusOf } from "../indexers/liveness.js";
export type { ListOptions } from "../indexers/metadata/metadata-index.js";
export { metadataFacet, type NoteRecord } from "../indexers/metadata/record.js";
export { openWriter, type Question } from "../models/writer.js";
export { DAY_MS, dayOf } from "../notes/dates.js";
export { codeOf, messageOf, StillroomError } from "../notes/errors.js";
export type { JournalEntry } from "../notes/events.js";
export { renderNote } from "../notes/frontmatter-edit.js";
export { isMapping, parseJson } from "../notes/json.js";
export { LIMITS } from "../notes/limits.js";
export { withLock } from "../notes/lock.js";
export { listOf, textOf } from "../notes/note.js";
export type { Environment } from "../notes/paths.js";
export { makeQueue } from "../notes/queue.js";
export { ownerKey, SCOPE_KEYS, type Scope, scopeFields } from "../notes/scope.js";
export type { Settings } from "../notes/settings/load.js";
export { fingerprint, oneLine, sha256, shorten, sliceWhole, slugify } from "../notes/text.js";
export { claimOf, disagree } from "../promoters/facts/claims.js";
export { clausesOf, sentencesOf } from "../promoters/language/clauses.js";
export { allTerms, areOpposed, gistOf, isRepeat } from "../promoters/language/gist.js";
export { asSentence, lacking, plainQuotes, stemsOf } from "../promoters/language/words.js";
export { groundingOf } from "../promoters/model/grounding.js";
export { doubtsOf, readSpeech } from "../promoters/promote/speech.js";
export { RELEVANCE_THRESHOLD } from "../recall/confidence.js";
export { periodIn } from "../recall/period.js";
export { search as searchIndexes } from "../recall/search.js";
export { cutToTokens, decayed, withinTokens } from "../recall/trim.js";
export { folderOf } from "../store/edit.js";
export { audit } from "./audit/audit.js";
export { entriesFor } from "./audit/entries.js";
export { procedures, reflections } from "./browse/lessons.js";
export { profile, statementOf } from "./browse/profile.js";
export { timeline } from "./browse/timeline.js";
export { consolidate, moveToWorking } from "./consolidate.js";
export { draftOf, type RememberInput, rememberInput } from "./draft.js";
export { feedback } from "./feedback.js";
export { forget, forgetNotes, revive } from "./forget.js";
export { graph } from "./graph/around.js";
export { describeEntity, entityInput, type entitySchema, graphFor } from "./graph/described.js";
export { entities, graphSize, similarEntities } from "./graph/entities.js";
export { hints } from "./graph/hints.js";
export { mergeEntities, relate } from "./graph/relate.js";
export { health } from "./health/health.js";
export { clamped, keyInput, limitInput, queryInput, scopeInput, timeInput } from "./inputs.js";
export { listMemories } from "./memories.js";
export {
  byExternalId,
  EVERY_NOTE,
  idInput,
  MAX_BATCH,
  MAX_TEXT_CHARS,
  type Memory,
  memoriesOf,
  memoryOf,
  metadataOf,
  noteAt,
  refuseIfShared,
} from "./memory.js";
export { textInput } from "./memory-file.js";
export { notesNumbered, numberFor } from "./numbers.js";
export { authorised, defineOperation, type Operation, parseInput, perform, type Session } from "./operation.js";
export { reflect } from "./reflect.js";
export { reload } from "./reload.js";
export { type Remembered, remember, rememberMany } from "./remember.js";
export { conflicts } from "./review/review.js";
export { openScreen, type Screen } from "./screen.js";
export { recall, search } from "./search.js";
export { isOver, SLEEP_STATUSES, type SleepRun } from "./sleep/runs.js";
export { cancelSleep, sleep, sleepStatus, sleeps } from "./sleep/sleep.js";
export { FINDINGS, type Finding } from "./tidy/plan.js";
export { tidy } from "./tidy/tidy.js";
export { untidy } from "./tidy/untidy.js";
export { NEUTRAL_IMPORTANCE, worthOf } from "./tidy/worth.js";
export { MAX_LINES } from "./transfer/export.js";
export { importLines } from "./transfer/import.js";
export type { NoteLine } from "./transfer/line.js";
export { revise, update } from "./update.js";
export type { Subscription } from "./webhooks/subscription.js";
export { inTurn } from "./writing.js";
