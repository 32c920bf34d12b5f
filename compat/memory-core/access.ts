import {
  type Condition,
  facet,
  type Memory,
  memoriesOf,
  metadataFacet,
  narrowed,
  type Session,
  StillroomError,
  scopePart,
  withinScope,
} from "../../memory/public.js";
import { noteStamped } from "../stamp.js";
import { REACH_KEY, recordOf, stampIn } from "./record.js";
import { type Filters, type Reach, type Reader, reachSchema } from "./schemas.js";

const RECORDS: Condition = {
  all: [
    ...["tenant", "app", "user"].map((part) => facet("has", part)),
    facet("folder", "working"),
    { not: facet("field", "edges") },
  ],
};

/** A memory that was not written through this dialect states no reach, and is its actor's. */
function hasReach(reach: Reach): Condition {
  if (reach !== "actor") return metadataFacet(REACH_KEY, reach);
  return { not: { any: reachSchema.exclude(["actor"]).options.map(hasReach) } };
}

/** The records that these filters let through, within what the token sees. `forbidden` if it is bound to someone else. */
export function viewOf(session: Session, filters: Partial<Filters>): Session {
  const { tenantId: tenant, appId: app, actorId: user, spaceId, threadId, memoryTypes, scope, metadata } = filters;
  if (narrowed(session, { tenant, app, user }).caller.narrowing?.isOutside) {
    throw new StillroomError("forbidden", "This key is bound to another tenant, app or actor.");
  }
  const isLaterClient = (spaceId ?? filters.accessThreadId) !== undefined;
  const all: (Condition | false | "" | 0 | undefined)[] = [
    RECORDS,
    withinScope({ tenant, session: threadId }),
    isLaterClient ? byReach(filters) : byLabel(session, filters),
    memoryTypes?.length && { any: memoryTypes.map((type) => facet("kind", type)) },
    scope?.length && { any: scope.map(hasReach) },
    ...Object.entries(metadata ?? {}).map(([key, value]) => metadataFacet(key, value)),
  ];
  return narrowed(session, {}, { all: all.filter((condition): condition is Condition => Boolean(condition)) });
}

/** Before there were spaces, a record's `scope` was only a label, and no such client wrote to a space. */
function byLabel({ caller }: Session, { tenantId, appId, actorId }: Partial<Reader>): Condition {
  const spaceless = tenantId === undefined || caller.scope.project ? [] : [scopePart("project", undefined)];
  return { all: [withinScope({ app: appId, user: actorId }), ...spaceless] };
}

function byReach({
  appId,
  actorId,
  spaceId = actorId,
  threadId,
  accessThreadId = threadId,
}: Partial<Filters>): Condition {
  const is = (part: string, value?: string): Condition => (value === undefined ? { any: [] } : facet(part, value));
  const inSpace = { any: [is("project", spaceId), { all: [scopePart("project", undefined), is("user", spaceId)] }] };
  const audiences: Record<Reach, Condition[]> = {
    tenant: [],
    workspace: [inSpace],
    app: [inSpace, is("app", appId)],
    actor: [inSpace, is("user", actorId)],
    thread: [inSpace, is("user", actorId), is("session", accessThreadId)],
  };
  return { any: reachSchema.options.map((reach) => ({ all: [hasReach(reach), ...audiences[reach]] })) };
}

/** The active record with this id, if this reader sees it. */
export async function activeRecord(
  outer: Session,
  { memoryId, ...reader }: Partial<Reader> & { memoryId: string },
): Promise<Memory | undefined> {
  const session = viewOf(outer, reader);
  const stamp = stampIn(memoryId);
  const note = stamp && noteStamped(session, stamp);
  const [memory] = await memoriesOf(session, note ? [note] : []);
  return memory && recordOf(memory).status === "active" ? memory : undefined;
}
