import type { Settings } from "../memory/public.js";
import type { DialectTools } from "./dialect.js";
import { dialectNamed } from "./table.js";

/** What `stillroom mcp --compat NAME` serves. */
export async function dialectOverStdio(
  settings: Settings,
  name: string,
): Promise<{ settings: Settings; tools: DialectTools }> {
  const { dialect } = await dialectNamed(name).load();
  return { settings, tools: dialect.tools(settings.env) };
}
