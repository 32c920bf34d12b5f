import { existsSync } from "node:fs";
import { AGENT_NAMES, AGENT_TITLES } from "../../notes/agents.js";
import { DAY_MS } from "../../notes/dates.js";
import type { Settings } from "../../notes/settings/load.js";
import { agentsToRead } from "../../promoters/digest/agents.js";
import { ledgerPath, peekAtLedger } from "../../promoters/digest/ledger.js";
import type { Check, HealthProblem } from "./problem.js";

/** Older sessions say nothing of how an agent writes now, and may be gone. */
const RECENT_DAYS = 30;

/** These are only warnings, which a starting session is not told. */
export const checkReaders: Check = ({ indexes: { settings }, now, isHurried }) =>
  isHurried || !existsSync(ledgerPath(settings.paths))
    ? []
    : [...unreadAgents(settings), ...unknownRecords(settings, now)];

function unreadAgents(settings: Settings): HealthProblem[] {
  const { paths, digest } = settings;
  const read = agentsToRead(settings, peekAtLedger(paths, "agents").get("known"));
  return AGENT_NAMES.filter((name) => !read.includes(name) && digest.agents?.[name] === undefined)
    .filter((name) => paths.agents[name].sessions.some((folder) => existsSync(folder)))
    .map((name) => ({
      code: "agent_not_read",
      severity: "warning",
      message: `${AGENT_TITLES[name]}'s sessions can now be read, and are not until you connect it or set digest.agents.${name} to true or false.`,
      command: `stillroom connect ${name}`,
    }));
}

function unknownRecords({ paths }: Settings, now: Date): HealthProblem[] {
  const recent = [...peekAtLedger(paths, "unknown")].filter(
    ([, { modifiedMs }]) => modifiedMs > now.getTime() - RECENT_DAYS * DAY_MS,
  );
  return AGENT_NAMES.flatMap((name): HealthProblem[] => {
    const sessions = recent.filter(([key]) => key.startsWith(`${name} `)).map(([, { counts }]) => counts);
    if (sessions.length === 0) return [];
    const totals = new Map<string, number>();
    for (const [what, count] of sessions.flat()) totals.set(what, (totals.get(what) ?? 0) + count);
    const listed = [...totals].sort(([, one], [, other]) => other - one).slice(0, 8);
    const where = sessions.length === 1 ? "1 recent session" : `${sessions.length} recent sessions`;
    const kinds = listed.map(([what, count]) => `${what} (${count})`).join(", ");
    const message = `${AGENT_TITLES[name]} wrote what Stillroom does not know, in ${where}: ${kinds}. The rest was read.`;
    return [{ code: "unknown_records", severity: "warning", message }];
  });
}
