import { fileURLToPath } from "node:url";

const script = fileURLToPath(new URL("dist/services/cli/main.js", import.meta.url));

// PM2 can read an ES module only through this named export.
export const apps = ["metadata", "fulltext", "semantic", "memory", "scheduler"].map((service) => ({
  name: `stillroom-${service}`,
  script,
  args: ["serve", service],
  wait_ready: true,
  listen_timeout: 20_000,
  kill_timeout: 5000,
  exp_backoff_restart_delay: 200,
  pmx: false,
  // V8 and glibc otherwise keep some 80 MB that embedding a backlog has finished with.
  node_args: ["--max-semi-space-size=4"],
  env: { MALLOC_MMAP_THRESHOLD_: "1048576" },
}));
