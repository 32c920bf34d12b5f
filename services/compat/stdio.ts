import type { ToolSet } from "../../mcp/tool.js";
import { StillroomError } from "../../notes/errors.js";
import { serverOf } from "../../notes/remote.js";
import type { Settings } from "../../notes/settings/load.js";
import { dialectNamed } from "./table.js";

/** What `stillroom mcp --compat NAME` serves. */
export async function dialectOverStdio(
  settings: Settings,
  name: string,
): Promise<{ settings: Settings; tools: ToolSet }> {
  const { dialect } = await dialectNamed(name).load();
  if (serverOf(settings.env)) {
    const message = "A dialect's tools use this machine's notes, not STILLROOM_URL's. Unset it, or run them there.";
    throw new StillroomError("invalid_settings", message);
  }
  return { settings, tools: dialect.tools(settings.env) };
}
