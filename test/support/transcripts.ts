import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseDigest } from "../../promoters/digest/format.js";
import { type Home, snapshot } from "./home.js";

export const jsonl = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

interface SessionOptions {
  id?: string;
  cwd?: string;
  /** The first record's time. Each later one is a second on. */
  start?: string;
}

function clock(start: string) {
  let seconds = 0;
  return () => new Date(Date.parse(start) + 1000 * seconds++).toISOString();
}

/** A made-up Claude Code session: `claudeSession({ cwd }).user("…").bash("make").agent("…").save(home)`. */
export function claudeSession(options: SessionOptions & { fields?: object } = {}) {
  const { id = randomUUID(), cwd = "/made-up/shop", start = "2026-03-04T12:00:00Z", fields } = options;
  const now = clock(start);
  const records: any[] = [];
  let parentUuid: string | null = null;
  const session = {
    id,
    records,
    /** Any record, as the child of the last one. */
    add(record: object) {
      const uuid = randomUUID();
      records.push({
        uuid,
        parentUuid,
        sessionId: id,
        cwd,
        timestamp: now(),
        isSidechain: false,
        ...fields,
        ...record,
      });
      parentUuid = uuid;
      return session;
    },
    user: (content: string | object[], more = {}) =>
      session.add({ type: "user", message: { role: "user", content }, ...more }),
    agent: (text: string) => session.add({ type: "assistant", message: { content: [{ type: "text", text }] } }),
    tool(name: string, input: object, output = "", failed = false, more = {}) {
      const call = `toolu_${randomUUID()}`;
      session.add({ type: "assistant", message: { content: [{ type: "tool_use", id: call, name, input }] } });
      return session.user([{ type: "tool_result", tool_use_id: call, content: output, is_error: failed }], more);
    },
    bash: (command: string, output = "") => session.tool("Bash", { command }, output),
    fail: (command: string, output: string) => session.tool("Bash", { command }, `Exit code 1\n${output}`, true),
    edit: (file: string) => session.tool("Edit", { file_path: `${cwd}/${file}` }),
    /** The person refuses a command, with a reason or without. */
    refuse(command: string, reason?: string) {
      const why = reason ? ` The user provided the following reason for the rejection: ${reason}` : "";
      return session.tool("Bash", { command }, `The user doesn't want to proceed with this tool use.${why}`, true);
    },
    interrupt: () => session.user([{ type: "text", text: "[Request interrupted by user]" }]),
    /** The next record follows the one at this index. */
    rewindTo(index: number) {
      parentUuid = records[index].uuid;
      return session;
    },
    /** Writes it where Claude Code would, and returns the path. */
    save: (home: Home, name = `${id}.jsonl`) =>
      home.write(join(".claude/projects", cwd.replace(/[^\w]/g, "-"), name), jsonl(records)),
  };
  return session;
}

/** A made-up Codex session, in any of its three generations of records. */
export function codexSession(
  options: SessionOptions & { generation?: "bare" | "events" | "items"; meta?: object } = {},
) {
  const { id = randomUUID(), cwd = "/made-up/shop", start = "2026-03-04T12:00:00Z", generation = "events" } = options;
  const now = clock(start);
  const records: object[] = [];
  const add = (type: string, payload: object) => {
    if (generation !== "bare") records.push({ timestamp: now(), type, payload });
    else if (type !== "event_msg") records.push(payload);
    return session;
  };
  const completed = (item: object) => add("event_msg", { type: "item_completed", item });
  const message = (role: string, text: string) =>
    add("response_item", { type: "message", role, content: [{ type: "input_text", text }] });
  const speak = (role: string, event: string, item: string, text: string) => {
    message(role, text);
    return generation === "items"
      ? completed({ type: item, content: [{ text }] })
      : add("event_msg", { type: event, message: text });
  };
  const session = {
    id,
    records,
    add,
    user: (text: string) => speak("user", "user_message", "UserMessage", text),
    agent: (text: string) => speak("assistant", "agent_message", "AgentMessage", text),
    shell(script: string, output = "", code = 0) {
      const [call_id, command] = [randomUUID(), ["bash", "-lc", script]];
      if (generation === "items")
        return completed({ type: "CommandExecution", command, exit_code: code, aggregated_output: output });
      add("response_item", { type: "function_call", name: "shell", call_id, arguments: JSON.stringify({ command }) });
      const packed = JSON.stringify({ output, metadata: { exit_code: code } });
      const text = generation === "bare" ? packed : `Exit code: ${code}\nOutput:\n${output}`;
      return add("response_item", { type: "function_call_output", call_id, output: text });
    },
    patch(file: string) {
      if (generation === "items") return completed({ type: "FileChange", changes: { [`${cwd}/${file}`]: {} } });
      const call_id = randomUUID();
      add("response_item", {
        type: "custom_tool_call",
        name: "apply_patch",
        call_id,
        input: `*** Begin Patch\n*** Update File: ${file}\n`,
      });
      return add("response_item", { type: "custom_tool_call_output", call_id, output: "Success." });
    },
    file: `.codex/sessions/2026/03/04/rollout-${start.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`,
    save: (home: Home) => home.write(session.file, jsonl(records)),
  };
  add("session_meta", generation === "bare" ? { id, timestamp: start } : { id, cwd, ...options.meta });
  return message("user", `<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`);
}

/** Every digest in a HOME, parsed, with its path and text. */
export function readDigests(home: Home) {
  const folder = home.settings.paths.digests;
  return Object.entries(existsSync(folder) ? snapshot(folder) : {}).map(([file, bytes]) => {
    const text = Buffer.from(bytes, "latin1").toString();
    const parsed = parseDigest(text);
    if (!parsed) throw new Error(`${file} is not a digest`);
    /** The text of each statement by a speaker or in a section. */
    const of = (which: string) =>
      parsed.statements.filter(({ speaker, section }) => speaker === which || section === which).map((one) => one.text);
    return { ...parsed, file, path: join(folder, file), text, of };
  });
}
