import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { unlessMissing } from "../../notes/errors.js";
import { parseJson } from "../../notes/json.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, fileTranscript } from "./files.js";
import { promptOf } from "./injected.js";
import { objectsOf, stringOf, unpacked } from "./json.js";
import { type Interpreter, readJsonFile } from "./records.js";

/** The tasks that Cline's editor extension keeps in the editor's own storage, read as its chat panel shows them. */
export function findClineTasks(storage: string, search: Search): Transcript[] {
  return filesBelow(join(storage, "tasks"), /^ui_messages\.json$/, 1, search).flatMap((path) => {
    const sessionId = basename(dirname(path));
    async function* read(): AsyncGenerator<TranscriptEvent> {
      const history = await unlessMissing(readFile(join(storage, "state", "taskHistory.json"), "utf8"));
      const task = objectsOf(parseJson(history ?? "")).find(({ id }) => id === sessionId);
      yield { kind: "session", cwd: stringOf(task?.cwdOnTaskInitialization), turn: 1 };
      yield* readJsonFile(path, objectsOf, clineTask());
    }
    return fileTranscript(path, { source: "cline", sessionId }, read, search);
  });
}

/** An `ask` waited for the person, and the panel does not keep their answer. So a step counts once it shows an effect. */
function clineTask(): Interpreter {
  const callId = "step";
  return ({ say, ask, text: given }, turn): Happening[] => {
    const text = stringOf(given);
    if (turn === 1 || say === "user_feedback") return promptOf([text]);
    if (say === "text" || say === "completion_result") return [{ kind: "reply", text }];
    if ((say ?? ask) === "command")
      return [{ kind: "call", callId, action: { type: "command", command: text.replace(/REQ_APP$/, "") } }];
    if ((say ?? ask) === "command_output") return [{ kind: "result", callId, output: text }];
    const { tool, path } = say === "tool" ? unpacked(text) : {};
    if (tool !== "editedExistingFile" && tool !== "newFileCreated") return [];
    return [
      { kind: "call", callId, action: { type: "edit", files: [stringOf(path)] } },
      { kind: "result", callId, output: "" },
    ];
  };
}
