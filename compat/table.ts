import { StillroomError } from "../memory/public.js";
import type { Dialect } from "./dialect.js";

export interface Listed {
  name: string;
  /** Where that system listens by default. */
  port: number;
  load(): Promise<{ dialect: Dialect }>;
}

/** Nothing else names a dialect's folder, so deleting that and its line here removes it. */
export const DIALECTS: readonly Listed[] = [
  { name: "loop-memory", port: 7767, load: () => import("./loop-memory/dialect.js") },
  { name: "memforge", port: 3333, load: () => import("./memforge/dialect.js") },
  { name: "memory-core", port: 7401, load: () => import("./memory-core/dialect.js") },
];

export function dialectNamed(name: string): Listed {
  const found = DIALECTS.find((listed) => listed.name === name.trim().toLowerCase());
  if (found) return found;
  const known = DIALECTS.map((listed) => listed.name).join(", ");
  throw new StillroomError("invalid_settings", `There is no dialect "${name}". Known: ${known}.`);
}
