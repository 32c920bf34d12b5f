import { fulltextTools } from "./fulltext.js";
import { memoryTools } from "./memory.js";
import { metadataTools } from "./metadata.js";
import { semanticTools } from "./semantic.js";

export const SERVERS = {
  metadata: metadataTools,
  fulltext: fulltextTools,
  semantic: semanticTools,
  memory: memoryTools,
};

export type ServerName = keyof typeof SERVERS;
