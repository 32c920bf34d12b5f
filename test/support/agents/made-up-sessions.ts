import { SESSION } from "./fixtures.js";

// The fixtures' session, for the programs that cannot be run without an account or a window. Its shapes come from their
// source and documents, so these show only that the readers do what they were written for.

const cwd = "/made-up/shop";
const time = Date.parse("2026-03-04T12:00:00Z");
const STEPS = [
  { command: SESSION.command, output: SESSION.error, failed: true },
  { path: `${cwd}/${SESSION.file}`, output: "", failed: false },
  { command: SESSION.command, output: "", failed: false },
];

function goose() {
  const file = ".local/share/goose/sessions/sessions.db";
  const messages = [
    ["user", { type: "text", text: SESSION.ask }],
    ...STEPS.flatMap(({ command, path, output, failed }, id) => {
      const call = { name: command ? "shell" : "write", arguments: { command, path } };
      const value = { content: [{ type: "text", text: output }], isError: failed };
      return [
        ["assistant", { type: "toolRequest", id: `c${id}`, toolCall: { status: "success", value: call } }],
        ["user", { type: "toolResponse", id: `c${id}`, toolResult: { status: "success", value } }],
      ];
    }),
    ["assistant", { type: "text", text: SESSION.done }],
  ];
  return [
    { file, table: "sessions", row: { id: "20260304_1", name: "CLI Session", working_dir: cwd } },
    ...messages.map(([role, block], id) => ({
      file,
      table: "messages",
      row: {
        id,
        session_id: "20260304_1",
        role,
        content_json: JSON.stringify([block]),
        created_timestamp: time / 1000,
      },
    })),
  ];
}

const appData = process.platform === "darwin" ? "Library/Application Support" : ".config";

function cursorEditor() {
  const bubbles = [
    { type: 1, text: SESSION.ask },
    ...STEPS.map(({ command, path, output, failed }) => ({
      type: 2,
      toolFormerData: {
        name: command ? "run_terminal_command_v2" : "edit_file_v2",
        params: JSON.stringify({ command, relativeWorkspacePath: path }),
        result: JSON.stringify({ output, exitCode: Number(failed) }),
        status: "completed",
      },
    })),
    { type: 2, text: SESSION.done },
  ].map((bubble, place) => ({ ...bubble, bubbleId: `b${place}`, createdAt: new Date(time).toISOString() }));
  const chat = {
    createdAt: time,
    workspaceIdentifier: { uri: { fsPath: cwd } },
    fullConversationHeadersOnly: bubbles.map(({ bubbleId }) => ({ bubbleId })),
  };
  const entries = [["composerData:s", chat], ...bubbles.map((bubble) => [`bubbleId:s:${bubble.bubbleId}`, bubble])];
  const file = `${appData}/Cursor/User/globalStorage/state.vscdb`;
  return entries.map(([key, value]) => ({ file, table: "cursorDiskKV", row: { key, value: JSON.stringify(value) } }));
}

function cursorTranscript() {
  const messages = [
    ["user", { type: "text", text: `<user_query>\n${SESSION.ask}\n</user_query>` }],
    ...STEPS.map(({ command, path }) => [
      "assistant",
      { type: "tool_use", name: command ? "Shell" : "Write", input: { command, path } },
    ]),
    ["assistant", { type: "text", text: SESSION.done }],
  ];
  const file = ".cursor/projects/made-up-shop/agent-transcripts/s/s.jsonl";
  return [
    { file: ".cursor/chats/0a1b/s/meta.json", record: { cwd } },
    ...messages.map(([role, block]) => ({ file, record: { role, message: { content: [block] } } })),
  ];
}

function clineTask() {
  const storage = `${appData}/Code/User/globalStorage/saoudrizwan.claude-dev`;
  const messages = [
    ["task", SESSION.ask],
    ...STEPS.flatMap(({ command, path, output }) =>
      command
        ? [
            ["command", command],
            ["command_output", output],
          ]
        : [["tool", JSON.stringify({ tool: "newFileCreated", path })]],
    ),
    ["completion_result", SESSION.done],
  ];
  return [
    { file: `${storage}/state/taskHistory.json`, record: [{ id: "1", cwdOnTaskInitialization: cwd }] },
    {
      file: `${storage}/tasks/1/ui_messages.json`,
      record: messages.map(([say, text]) => ({ ts: time, type: "say", say, text })),
    },
  ];
}

export const MADE_UP_SESSIONS = {
  goose: goose(),
  "cursor, its editor": cursorEditor(),
  "cursor, its transcripts": cursorTranscript(),
  "cline, its editor extension": clineTask(),
};
