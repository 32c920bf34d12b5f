import { expect } from "vitest";
import { servedAs } from "../../support/dialects.js";
import { makeHome } from "../../support/home.js";

/** Serves the dialect. `agent(name)` is a client that unwraps the envelope, as MemForge's own do. */
export async function forge(env: Record<string, string> = {}, config: object = {}) {
  const home = makeHome(config);
  Object.assign(home.env, env);
  const server = await servedAs("memforge", home);
  function agent(name: string, headers: Record<string, string> = {}) {
    const raw = (method: string, path: string, body?: unknown) =>
      server.ask(method, `/memory/${encodeURIComponent(name)}/${path}`, body, headers);
    async function data(method: string, path: string, body?: unknown) {
      const reply = await raw(method, path, body);
      expect(reply.body, path).toEqual({ ok: true, data: expect.anything() });
      return reply.body.data;
    }
    const get = (path: string) => data("GET", path);
    const post = (path: string, body: unknown = {}) => data("POST", path, body);
    /** Adds events and consolidates them, and returns their ids. */
    async function learn(...events: (string | object)[]) {
      const ids: string[] = [];
      for (const event of events)
        ids.push((await post("add", typeof event === "string" ? { content: event } : event)).id);
      await post("consolidate");
      return ids;
    }
    const found = async (query: string) => (await get(`query?mode=keyword&${query}`)).map((row: any) => row.id);
    return { raw, get, post, learn, found };
  }
  return { ...server, agent };
}

/** A client fails on a field that is absent, even one that would be null. */
export function expectFields(row: object, fields: string) {
  expect(Object.keys(row)).toEqual(expect.arrayContaining(fields.split(/\s+/)));
}

export const SLEEP_FIELDS = `agent_id phase1_scores_updated phase2_evicted phase2_flagged_for_revision phase3_revised
  phase3_skipped phase4_edges_invalidated phase4_entities_merged phase5_reflection tokens_used duration_ms
  phase5b_cold_purged schemas_detected conflicts_resolved audit_records_archived`;
