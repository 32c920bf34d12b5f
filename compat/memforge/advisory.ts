import { countIn, notesIn, perform, type Session, sleeps } from "../../memory/public.js";
import { doubtedIn } from "./certainty.js";
import { verb } from "./request.js";
import { THRESHOLDS } from "./rows.js";
import { HOT, ofAgent, WARM } from "./tiers.js";

const URGENCIES = ["none", "low", "medium", "high"] as const;
const HOUR_MS = 3_600_000;

type Urgency = (typeof URGENCIES)[number];

interface Signal {
  name: string;
  value: number;
  threshold: number;
  urgency: Urgency;
  description: string;
}

/** `above` has the value that must be passed for each urgency. */
function signal(name: string, value: number, description: string, above: Partial<Record<Urgency, number>>): Signal {
  const urgency = URGENCIES.findLast((level) => value > (above[level] ?? Number.POSITIVE_INFINITY)) ?? "none";
  return { name, value, threshold: above[urgency] ?? Math.min(...Object.values(above)), urgency, description };
}

export const advisory = verb(
  "read",
  "Say whether an agent's memory would gain from a sleep now, and why.",
  {},
  async (outer, { agent_id }) => {
    const session = ofAgent(outer, { agent_id });
    const [hot, warm] = [countIn(session, { where: HOT }), countIn(session, { where: WARM })];
    const doubted = doubtedIn(session, THRESHOLDS.revision);
    const outdated = doubted.filter(({ standing }) => standing.outdatedBy !== undefined).length;
    const lastSleep = await lastSleepOf(session);
    const sinceMs = lastSleep === undefined ? null : Date.now() - Date.parse(lastSleep);
    const oldest = notesIn(session, {}, { order: "oldest", limit: 1 })[0]?.modifiedAt;
    const hoursAwake = Math.floor((sinceMs ?? (oldest ? Date.now() - Date.parse(oldest) : 0)) / HOUR_MS);
    // A doubt that the last sleep could not settle is no reason for another, until something changes.
    const isTended = (notesIn(session, {}, { order: "saved", limit: 1 })[0]?.modifiedAt ?? "") < (lastSleep ?? "");
    const signals = [
      signal("hot_backlog", hot, "Events that wait to be consolidated.", { low: 25, medium: 100, high: 500 }),
      signal(
        "contradiction_rate",
        warm && outdated / warm,
        "The share of warm memories that a newer one disputes.",
        isTended ? { low: 0.2 } : { high: 0.2 },
      ),
      signal(
        "revision_debt",
        doubted.length,
        "Warm memories that are in doubt.",
        isTended ? { low: 0 } : { low: 0, medium: 50 },
      ),
      signal("time_since_last_sleep", hoursAwake, "Hours without a sleep.", { low: 24, medium: 48 }),
    ];
    const urgency = URGENCIES.findLast((level) => signals.some((one) => one.urgency === level)) ?? "none";
    const reasons = signals.filter((one) => one.urgency === urgency).map(({ name, value }) => `${name} is ${value}`);
    return {
      agent_id,
      recommended: urgency === "medium" || urgency === "high",
      urgency,
      reason: urgency === "none" ? "Nothing calls for a sleep." : `${reasons.join(", ")}.`,
      signals,
      last_sleep_at: lastSleep ?? null,
      hot_tier_count: hot,
      warm_tier_count: warm,
      time_since_last_sleep_ms: sinceMs,
    };
  },
);

/** When the latest sleep or dream of the session's scope was completed. */
export async function lastSleepOf(session: Session): Promise<string | undefined> {
  return (await perform(sleeps, session, { status: "completed", limit: 1 })).runs[0]?.finished;
}
