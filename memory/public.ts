// All that compat/ and workflows/ may use of the rest. They call operations and the few helpers here, and never touch
// `session.indexes`, the journal or the write lock.

// Calling an operation.

export { codeOf, messageOf, StillroomError } from "../notes/errors.js";
export { parseInput } from "../notes/inputs.js";
export type { Environment } from "../notes/paths.js";
export { jsonBody, requestFields } from "../notes/request.js";
export type { Settings } from "../notes/settings/load.js";
export { authorised, defineOperation, type Operation, perform, type Session } from "./operation.js";

// The operations.

export { audit } from "./audit/audit.js";
export { procedures, reflections } from "./browse/lessons.js";
export { profile } from "./browse/profile.js";
export { timeline } from "./browse/timeline.js";
export { consolidate } from "./consolidate.js";
export { feedback } from "./feedback.js";
export { forget, revive } from "./forget.js";
export { graph } from "./graph/around.js";
export { entities, graphSize, similarEntities } from "./graph/entities.js";
export { hints } from "./graph/hints.js";
export { mergeEntities, relate } from "./graph/relate.js";
export { health } from "./health/health.js";
export { difference, versions } from "./inspect/versions.js";
export { listMemories } from "./memories.js";
export { reflect } from "./reflect.js";
export { reload } from "./reload.js";
export { type Remembered, remember, rememberMany } from "./remember.js";
export { conflicts } from "./review/review.js";
export { recall, search } from "./search.js";
export { cancelSleep, sleep, sleepStatus, sleeps } from "./sleep/sleep.js";
export { tidy } from "./tidy/tidy.js";
export { untidy } from "./tidy/untidy.js";
export { importLines } from "./transfer/import.js";
export { update } from "./update.js";

// Their inputs, results and limits.

export { LIMITS } from "../notes/limits.js";
export type { Steering } from "../promoters/model/steering.js";
export { RELEVANCE_THRESHOLD } from "../recall/confidence.js";
export { isOver, type QueuedRun, RUN_STATUSES } from "../schedules/queue.js";
export type { Progress } from "../schedules/worker.js";
export { draftOf, type RememberInput, rememberInput } from "./draft.js";
export { entityInput, type entitySchema } from "./graph/described.js";
export { clamped, keyInput, limitInput, queryInput, scopeInput, timeInput } from "./inputs.js";
export { idInput, MAX_BATCH, MAX_TEXT_CHARS, type Memory } from "./memory.js";
export { textInput } from "./memory-file.js";
export { SUMMARY_KIND } from "./summarise.js";
export { FINDINGS, type Finding } from "./tidy/plan.js";
export { NEUTRAL_IMPORTANCE, worthOf } from "./tidy/worth.js";
export { MAX_LINES } from "./transfer/export.js";
export type { NoteLine } from "./transfer/line.js";

// Narrowing a session to the notes that another system would show.

export { callerFor } from "../access/authentication.js";
export { type Caller, exactly, mayChange, narrowed, narrowedToWrite, OWNER_PARTS, seesAll } from "../access/caller.js";
export { type Condition, type Filter, FORGOTTEN, facet, scopePart, withinScope } from "../indexers/filter.js";
export { metadataFacet, type NoteRecord } from "../indexers/metadata/record.js";
export { ownerKey, SCOPE_KEYS, type Scope } from "../notes/scope.js";

// Reads that no operation offers. Each keeps to what the session may see.

export { EDGE_KIND, statedEdgesOf } from "../indexers/graph/derive.js";
export { statusOf, withStatus } from "../indexers/liveness.js";
export type { JournalEntry } from "../notes/events.js";
export { entriesFor } from "./audit/entries.js";
export { countIn, eachMemory, hasWriter, noteNamed, notesBehind, notesIn, noteWithId, settingsOf } from "./lookup.js";
export { byExternalId, EVERY_NOTE, memoriesOf, metadataOf } from "./memory.js";
export { notesNumbered, numberFor } from "./numbers.js";
export type { Subscription } from "./webhooks/subscription.js";

// Writes that no operation offers. Each is whole in itself, and takes the write lock.

export { amend, forgetAll } from "./bulk.js";
export { moveMemory } from "./consolidate.js";
export { dialectState } from "./dialect-state.js";
export { extractStatements } from "./extract.js";
export { reflectOn } from "./reflect.js";
export { correctDoubted } from "./sleep/correct.js";
export { startSleep } from "./sleep/sleep.js";
export { summarise } from "./summarise.js";
export { evict, isEvictable, type Thresholds } from "./tidy/evict.js";

// Pure functions of text, dates and hits.

export { fold, wordsOf } from "../indexers/fulltext/terms.js";
export { entityKey } from "../indexers/graph/names.js";
export { DAY_MS, dayOf } from "../notes/dates.js";
export { readFrontmatter } from "../notes/frontmatter.js";
export { renderNote } from "../notes/frontmatter-edit.js";
export { isMapping, parseJson } from "../notes/json.js";
export { listOf, textOf } from "../notes/note.js";
export { makeQueue } from "../notes/queue.js";
export { scopeFields } from "../notes/scope.js";
export { decodeOrRefuse, fingerprint, oneLine, sha256, shorten, sliceWhole, slugify } from "../notes/text.js";
export { withoutSourceLinks } from "../promoters/distil/page.js";
export { isKeptFromModel, RAW_TURN } from "../promoters/lessons/consent.js";
export { periodIn } from "../recall/period.js";
export { cutToTokens, decayed, withinTokens } from "../recall/trim.js";
export { folderOf } from "../store/edit.js";
export { statementOf } from "./memory.js";
export { openScreen, type Screen } from "./screen.js";

// For workflows/, which asks a model and checks what it says.

export { openWriter, type Question } from "../models/writer.js";
export { withLock } from "../notes/lock.js";
export { sentencesOf } from "../notes/sentences.js";
export { claimOf, disagree } from "../promoters/facts/claims.js";
export { clausesOf } from "../promoters/language/clauses.js";
export { allTerms, areOpposed, gistOf, isRepeat } from "../promoters/language/gist.js";
export { asSentence, lacking, plainQuotes, stemsOf } from "../promoters/language/words.js";
export { groundingOf } from "../promoters/model/grounding.js";
export { doubtsOf, readSpeech } from "../promoters/promote/speech.js";
export type { SearchResult } from "../recall/search.js";
export { searchIn } from "./lookup.js";
