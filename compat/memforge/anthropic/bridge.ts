import { z } from "zod";
import {
  dialectState,
  makeQueue,
  narrowedToWrite,
  openScreen,
  type Session,
  StillroomError,
  settingsOf,
} from "../../../memory/public.js";
import { countInput, type Place, verb } from "../request.js";
import { idOf } from "../rows.js";
import { DEFAULT, inNamespace } from "../tiers.js";
import { Anthropic } from "./client.js";
import { hashOf, isLive, mostImportant, PUSHED, pull, push, strategyInput, syncedSchema } from "./sync.js";

const linkSchema = z.object({
  store: z.string(),
  created: z.string(),
  pushed: z.string().optional(),
  pulled: z.string().optional(),
  /** How many memories the last push was to send. */
  limit: z.int().optional(),
  metadata: z.record(z.string(), z.unknown()),
  synced: syncedSchema,
});

type Link = z.output<typeof linkSchema>;

/** The Memory Stores that one namespace of an agent has been pushed to or pulled from. */
const links = dialectState("memforge-stores", linkSchema);
const oneAtATime = makeQueue();

const storeInput = z.string().regex(/^[\w-]{1,256}$/, "give a Memory Store's id");

export const pushToStore = verb(
  "write",
  "Copy a namespace's most important warm memories to an Anthropic Memory Store: a new one, unless one is named.",
  {
    limit: countInput(PUSHED, 5000),
    external_store_id: storeInput.optional(),
    metadata: z.record(z.string(), z.unknown()).default({}),
  },
  (outer, { limit, external_store_id, metadata, ...place }) =>
    oneAtATime(async () => {
      const session = narrowedToWrite(inNamespace(outer, place), {});
      const client = new Anthropic(settingsOf(session).env);
      const memories = await mostImportant(session, limit);
      const link = external_store_id
        ? await linkTo(outer, session, external_store_id)
        : newLink(await client.createStore(`${place.agent_id} ${place.namespace ?? DEFAULT}`.slice(0, 200)));
      link.metadata = { ...link.metadata, ...(await openScreen(settingsOf(session))).metadata(metadata) };
      await saving(session, link, async () => {
        await push(session, { client, store: link.store, synced: link.synced }, memories);
        Object.assign(link, { pushed: new Date().toISOString(), limit });
      });
      return shown(place, link);
    }),
);

export const pullFromStore = verb(
  "write",
  "Take an Anthropic Memory Store's memories into a namespace. Any text that is replaced stays in the archive.",
  { external_store_id: storeInput, strategy: strategyInput.default("anthropic-wins") },
  (outer, { external_store_id, strategy, ...place }) =>
    oneAtATime(async () => {
      const session = narrowedToWrite(inNamespace(outer, place), {});
      const link = await linkTo(outer, session, external_store_id);
      const files = await new Anthropic(settingsOf(session).env).files(link.store, "full");
      const changed = await saving(session, link, async () => {
        const count = await pull(session, files, link.synced, strategy);
        link.pulled = new Date().toISOString();
        return count;
      });
      return { ...shown(place, link), changed };
    }),
);

export const syncState = verb(
  "read",
  "List a namespace's Memory Stores, and say whether either side has changed since they were last in step.",
  {},
  async (outer, place) => {
    const session = inNamespace(outer, place);

    const described = [];
    for (const link of await links.read(session)) {
      const drift = {
        local_drift: await hasDriftedHere(session, link),
        remote_drift: await hasDriftedThere(session, link),
      };
      described.push({ ...shown(place, link), ...drift });
    }
    const drift_detected = described.some((link) => link.local_drift || link.remote_drift);
    return { agent_id: place.agent_id, namespace: place.namespace ?? DEFAULT, links: described, drift_detected };
  },
);

async function hasDriftedHere(session: Session, { synced, limit = PUSHED }: Link): Promise<boolean> {
  const hashes = new Map(Object.values(synced).map(({ id, here }) => [id, here]));
  const due = await mostImportant(session, limit);
  return (
    due.some((memory) => hashes.get(memory.id) !== hashOf(memory)) ||
    [...hashes.keys()].some((id) => !isLive(session, id))
  );
}

/** Null if the store could not be asked. */
async function hasDriftedThere(session: Session, { store, synced }: Link): Promise<boolean | null> {
  try {
    const files = await new Anthropic(settingsOf(session).env).files(store, "basic");
    return (
      files.length !== Object.keys(synced).length ||
      files.some((file) => synced[file.path]?.there !== file.content_sha256)
    );
  } catch (error) {
    if (error instanceof StillroomError) return null;
    throw error;
  }
}

const newLink = (store: string): Link => ({ store, created: new Date().toISOString(), metadata: {}, synced: {} });

/** The server's key opens every store of its workspace, so a token with a scope may name only one that it made. */
async function linkTo(outer: Session, session: Session, store: string): Promise<Link> {
  const link = (await links.read(session)).find((one) => one.store === store);
  if (link || Object.keys(outer.caller.scope).length === 0) return link ?? newLink(store);
  throw new StillroomError("forbidden", "This token may name only a store that this namespace is already linked to.");
}

/** The link is saved even if the work fails halfway, so that the next try carries on from there. */
async function saving<Result>(session: Session, link: Link, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } finally {
    const isUsed = link.pushed ?? link.pulled ?? Object.keys(link.synced).length > 0;
    if (isUsed) await links.change(session, (all) => [link, ...all.filter(({ store }) => store !== link.store)]);
  }
}

function shown({ agent_id, namespace = DEFAULT }: Place, link: Link): object {
  const { store, pushed = null, pulled = null } = link;
  return {
    id: idOf(`${agent_id} ${namespace} ${store}`),
    agent_id,
    namespace,
    external_store_id: store,
    direction: pushed && pulled ? "bidirectional" : pulled ? "pull" : "push",
    warm_row_count: Object.keys(link.synced).length,
    last_pushed_at: pushed,
    last_pulled_at: pulled,
    metadata: link.metadata,
    created_at: link.created,
  };
}
