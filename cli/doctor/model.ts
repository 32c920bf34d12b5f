import { openEmbedder } from "../../models/embedder.js";
import { gpuSuggestion } from "../../models/gpu.js";
import { messageOf } from "../../notes/errors.js";
import type { Settings } from "../../notes/settings/load.js";
import { type Finding, ok, warning } from "./finding.js";

/** Whether the embedding model loads and answers. It downloads nothing. */
export async function checkModel(settings: Settings): Promise<Finding[]> {
  const suggestion = gpuSuggestion(settings);
  const suggestions = suggestion ? [ok(suggestion)] : [];
  try {
    const embedder = await openEmbedder(settings, { download: false });
    const { length } = await embedder.embedQuery("ready").finally(embedder.close);
    return [ok(`${embedder.id} gives vectors of ${length} numbers.`), ...suggestions];
  } catch (error) {
    // A model's error ends with its own fix.
    const [cause, ...fix] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
    return [
      warning(`Only keywords are searched. ${cause}`, fix.join(" ") || "Check `embedding` in config.yaml."),
      ...suggestions,
    ];
  }
}
