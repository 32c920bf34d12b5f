import type { ToolSet } from "../mcp/tool.js";
import type { Settings } from "../memory/public.js";
import { dialectNamed } from "./table.js";

/** What `stillroom mcp --compat NAME` serves. */
export async function dialectOverStdio(
  settings: Settings,
  name: string,
): Promise<{ settings: Settings; tools: ToolSet }> {
  const { dialect } = await dialectNamed(name).load();
  return { settings, tools: dialect.tools(settings.env) };
}
