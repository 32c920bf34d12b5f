// Everything here is made up: a month in the life of a small web shop and the home server that it runs on.

export type Turn = ["user" | "assistant", string] | ["run", command: string, output: string, failed?: boolean];

interface Stage {
  daysAgo: number;
  notes: Record<string, [fields: object, body: string]>;
  sessions: [project: string, turns: Turn[]][];
}

const BACKUP_WINDOW = { category: "decision-record", project: "home-lab", tags: ["backups", "nas"] };

function chat(project: string, request: string, reply: string): Stage["sessions"][number] {
  return [
    project,
    [
      ["user", request],
      ["assistant", reply],
    ],
  ];
}

export const STAGES: Stage[] = [
  {
    daysAgo: 28,
    notes: {
      "core-context.md": [
        {},
        "# Core context\n\n- Projects: seed-shop (a web shop) and home-lab (the server under the stairs).\n- Ask before anything that costs money.",
      ],
      "shared/backup-window.md": [
        BACKUP_WINDOW,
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
    daysAgo: 23,
    notes: {
      "shared/deploying.md": [
        { kind: "procedure", project: "seed-shop", tags: ["deploys"] },
        "# Deploying the shop\n\nA deploy takes about four minutes, and the shop stays open.\n\n1. Run `pnpm test checkout`.\n2. Run `./deploy.sh production`, which dumps the [[shop-database]] first.\n3. Order one packet with the test card.\n\n## Going back\n\n| What broke | Do this |\n|---|---|\n| A page | `./deploy.sh previous` |\n| The data | Restore the dump from the [[nas]] |",
      ],
      "shared/free-shipping.md": [
        { category: "decision-record", project: "seed-shop", tags: ["prices"] },
        "# Free shipping\n\nThe free shipping threshold is 30 euros.",
      ],
    },
    sessions: [
      chat(
        "seed-shop",
        "Totals are a cent off on some invoices. Remember that prices are stored in cents, never as floats.",
        "The rounding in `invoice.ts` went through a float. It now stays in cents.",
      ),
    ],
  },
  {
    daysAgo: 18,
    notes: {},
    sessions: [
      chat(
        "home-lab",
        "Add a disk temperature panel to Grafana. I like to see temperatures in Celsius.",
        "Grafana now charts both disks of the NAS. They idle at 34 degrees.",
      ),
      chat("seed-shop", "Sort the tomato seeds by sowing month.", "The catalogue now sorts by first sowing month."),
    ],
  },
  {
    daysAgo: 14,
    notes: {
      "shared/power-cuts.md": [
        { category: "design-document", project: "home-lab", tags: ["nas", "backups"] },
        "# Power cuts\n\nThe UPS holds the server and the [[nas]] for 20 minutes. Both shut down after 12, so that a running backup can finish.",
      ],
    },
    sessions: [chat("home-lab", "Test the UPS shutdown.", "Both machines shut down cleanly, and came back unaided.")],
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
    daysAgo: 6,
    notes: {},
    sessions: [
      chat(
        "seed-shop",
        "Resize the new catalogue photos. We use WebP for product photos.",
        "All 86 photos are now WebP, at a third of their former size.",
      ),
      chat(
        "seed-shop",
        "Why did a Stripe webhook arrive twice?",
        "Stripe sends a webhook again if the shop takes over 10 seconds to answer, and the receipt mail took longer. The handler now answers first, and looks up the event id before it makes an order.",
      ),
    ],
  },
  {
    daysAgo: 3,
    notes: {
      "shared/spring-prices.md": [
        { category: "decision-record", project: "seed-shop", tags: ["prices"] },
        "# Spring prices\n\nThe free shipping threshold is 40 euros.",
      ],
      "shared/backup-window.md": [
        BACKUP_WINDOW,
        "# Backup window\n\nBackups run at 02:30, because the line is idle then. They go to [[nas]] with restic, and keep 30 daily snapshots.",
      ],
    },
    sessions: [
      chat(
        "home-lab",
        "Check that last night's backup restores.",
        "I ran `sudo restic restore latest --target /tmp/check`. It took 6 minutes, and every checksum matched.",
      ),
    ],
  },
  {
    daysAgo: 1,
    notes: {},
    sessions: [
      [
        "seed-shop",
        [
          ["user", "Add a low-stock badge to the product page. I prefer short commit messages with no emoji."],
          ["run", "pnpm test checkout", "18 passed"],
          ["run", "pnpm build", "Built 412 pages in 41s"],
          [
            "assistant",
            "The badge shows when fewer than 5 packets are left. Shall I write its German translation too?",
          ],
        ],
      ],
    ],
  },
];
