import { join } from "node:path";
import { DAY_MS, dayOf } from "../../notes/dates.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import type { Paths } from "../../notes/paths.js";

// Everything here is made up: a month in the life of a small web shop and the home server that it runs on.

type Turn = ["user" | "assistant", string] | ["run", command: string, output: string, failed?: boolean];

interface Stage {
  daysAgo: number;
  notes: Record<string, [fields: object, body: string]>;
  sessions: [project: string, turns: Turn[]][];
}

const STAGES: Stage[] = [
  {
    daysAgo: 30,
    notes: {
      "core-context.md": [
        {},
        "# Core context\n\n- Projects: seed-shop (a web shop) and home-lab (the server under the stairs).\n- Ask before anything that costs money.",
      ],
      "shared/backup-window.md": [
        { category: "decision-record", project: "home-lab", tags: ["backups", "nas"] },
        "# Backup window\n\nBackups run at 02:30, because the line is idle then. They go to [[nas]] with restic, and keep 14 daily snapshots.",
      ],
      "shared/nas.md": [
        { category: "design-document", project: "home-lab", tags: ["nas"], aliases: ["storage box"] },
        "# NAS\n\nThe NAS exports `/tank/backups` over NFS at `nas:2049`. It has two mirrored 8 TB disks.\n\n## When it does not mount\n\nRestart `rpcbind` first. The share comes back within a minute.",
      ],
      "shared/shop-database.md": [
        { category: "decision-record", project: "seed-shop", tags: ["postgres"] },
        "# Shop database\n\nThe shop runs on Postgres 15, because stock and orders must change in one transaction. Dumps follow the [[backup-window]].",
      ],
    },
    sessions: [
      [
        "seed-shop",
        [
          ["user", "Add a date picker to the delivery form."],
          ["run", "npm install flatpickr", "added 1 package"],
          ["user", "No, we use pnpm in this repository. Never run npm install here, because it breaks the lockfile."],
          ["run", "pnpm add flatpickr", "Done in 2.1s"],
          [
            "assistant",
            "The delivery form now has a date picker, installed with pnpm. I removed the stray package-lock.json.",
          ],
        ],
      ],
      [
        "seed-shop",
        [
          ["user", "The production build fails since this morning. Can you find out why?"],
          [
            "run",
            "pnpm build",
            "Exit code 1\nFATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
            true,
          ],
          ["run", "NODE_OPTIONS=--max-old-space-size=4096 pnpm build", "Built 412 pages in 58s"],
          [
            "assistant",
            "The build ran out of memory while resizing the new catalogue photos. It passes with a 4 GB heap.",
          ],
          ["user", "Good. From now on, always run the checkout tests before you deploy."],
          ["assistant", "Understood. I will run the checkout tests before each deploy."],
        ],
      ],
    ],
  },
  {
    daysAgo: 9,
    notes: {
      "shared/shop-database-upgrade.md": [
        { category: "decision-record", project: "seed-shop", tags: ["postgres"], supersedes: "shop-database.md" },
        "# Shop database upgrade\n\nThe shop runs on Postgres 17 since the upgrade. Dumps still follow the [[backup-window]].",
      ],
      "shared/router-dns.md": [
        { project: "home-lab", tags: ["dns"] },
        "# Router DNS\n\nThe router forgets its local names after a firmware update. Import `dns-hosts.txt` from the [[nas]] again.",
      ],
    },
    sessions: [
      [
        "home-lab",
        [
          [
            "user",
            "We decided to put the dashboards behind Caddy instead of nginx, because it renews certificates by itself. Please set that up.",
          ],
          ["run", "caddy validate --config /etc/caddy/Caddyfile", "Valid configuration"],
          [
            "assistant",
            "Caddy now serves the dashboards. The old nginx site is disabled, and still needs to be removed.",
          ],
        ],
      ],
    ],
  },
  {
    daysAgo: 1,
    notes: {},
    sessions: [
      [
        "seed-shop",
        [
          ["user", "I prefer short commit messages with no emoji. Now add a low-stock badge to the product page."],
          ["run", "pnpm test checkout", "18 passed"],
          ["assistant", "The badge shows when fewer than 5 packets are left. Its German translation is still to do."],
        ],
      ],
    ],
  },
];

/** The sample's files, in stages that each end with a run of the jobs at `now`. */
export function sampleFiles(paths: Paths, today: Date): { now: Date; files: Record<string, string> }[] {
  return STAGES.map(({ daysAgo, notes, sessions }) => {
    const now = new Date(today.getTime() - daysAgo * DAY_MS);
    const written = Object.entries(notes).map(([name, [fields, body]]) => [
      join(paths.notes, name),
      renderNote({ created: dayOf(now), ...fields }, body),
    ]);
    const recorded = sessions.map(([project, turns], nth) => {
      const session = `${daysAgo}d${nth}-sample`;
      return [
        join(paths.claude, "projects", project, `${session}.jsonl`),
        transcriptOf(session, join(paths.home, "work", project), turns, now),
      ];
    });
    return { now, files: Object.fromEntries([...written, ...recorded]) };
  });
}

/** In Claude Code's format. */
function transcriptOf(sessionId: string, cwd: string, turns: Turn[], end: Date): string {
  const messages = turns.flatMap((turn, id): { role: string; content: unknown }[] => {
    if (turn[0] !== "run") return [{ role: turn[0], content: [{ type: "text", text: turn[1] }] }];
    const [, command, content, failed = false] = turn;
    return [
      { role: "assistant", content: [{ type: "tool_use", id: `call-${id}`, name: "Bash", input: { command } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: `call-${id}`, content, is_error: failed }] },
    ];
  });
  const records = messages.map((message, nth) => {
    const timestamp = new Date(end.getTime() - (120 - nth) * 60_000).toISOString();
    const links = { uuid: `${sessionId}-${nth}`, parentUuid: nth > 0 ? `${sessionId}-${nth - 1}` : null };
    return JSON.stringify({ type: message.role, ...links, sessionId, cwd, timestamp, message });
  });
  return `${records.join("\n")}\n`;
}
