// Generated from mcp/memory.ts. To refresh it, run test/sdk/tools.test.ts with --update.
import type { Declaration, ToolName } from "./definitions.js";

// biome-ignore format: it is generated.
export const DECLARATIONS: Record<ToolName, Declaration> = {
  "remember": {
    "description": "Store one lasting fact, preference, instruction or decision, worded to make sense on its own.",
    "fields": {
      "text": {
        "type": "string"
      },
      "kind": {
        "description": "fact (default), preference, instruction, decision, or episode for a raw event",
        "type": "string"
      },
      "subject": {
        "description": "A key such as home-city. A new value replaces the old",
        "type": "string"
      },
      "supersedes": {
        "description": "Ids that this replaces",
        "type": "array",
        "items": {
          "type": "string"
        }
      },
      "tags": {
        "type": "array",
        "items": {
          "type": "string"
        }
      },
      "expires": {
        "description": "ISO date or time",
        "type": "string"
      }
    },
    "required": [
      "text"
    ],
    "defaults": {}
  },
  "recall": {
    "description": "Search memory by keyword and meaning. Each hit has an id, a date and the passage that answers.",
    "fields": {
      "query": {
        "type": "string",
        "description": "Plain words. A \"quoted phrase\" must occur"
      },
      "limit": {
        "type": "number"
      },
      "kinds": {
        "type": "array",
        "items": {
          "type": "string"
        }
      },
      "tags": {
        "type": "array",
        "items": {
          "type": "string"
        }
      },
      "asOf": {
        "description": "What was current on this day",
        "type": "string"
      }
    },
    "required": [
      "query"
    ],
    "defaults": {
      "limit": 5
    }
  },
  "context": {
    "description": "The standing rules and the best passages for a task, packed into a budget, with citations.",
    "fields": {
      "query": {
        "type": "string"
      },
      "maxTokens": {
        "type": "number"
      }
    },
    "required": [],
    "defaults": {}
  },
  "resume": {
    "description": "At the start of a task: the rules, where recent sessions left off, and open threads.",
    "fields": {},
    "required": [],
    "defaults": {}
  },
  "getMemory": {
    "description": "Read the whole memory behind a hit or a citation.",
    "fields": {
      "id": {
        "type": "string",
        "description": "From recall or remember"
      }
    },
    "required": [
      "id"
    ],
    "defaults": {}
  },
  "update": {
    "description": "Correct a memory that was wrong, or pin it. If the fact itself changed, remember with supersedes.",
    "fields": {
      "id": {
        "type": "string"
      },
      "text": {
        "type": "string"
      },
      "tags": {
        "type": "array",
        "items": {
          "type": "string"
        }
      },
      "pinned": {
        "type": "boolean"
      }
    },
    "required": [
      "id"
    ],
    "defaults": {}
  },
  "feedback": {
    "description": "Say whether a recalled memory helped. It moves its rank, and up keeps it from expiring unused.",
    "fields": {
      "id": {
        "type": "string"
      },
      "value": {
        "type": "string",
        "enum": [
          "up",
          "down"
        ]
      }
    },
    "required": [
      "id",
      "value"
    ],
    "defaults": {}
  },
  "forget": {
    "description": "Take a memory out of recall for good, when the user asks. Its owner can still bring it back.",
    "fields": {
      "id": {
        "type": "string"
      }
    },
    "required": [
      "id"
    ],
    "defaults": {}
  }
};
