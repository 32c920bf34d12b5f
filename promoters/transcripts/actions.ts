import type { Action } from "./events.js";
import { type Json, objectsOf, stringOf } from "./json.js";

const SHELL = /^(?:bash|powershell|(?:local_)?shell(?:_command)?|exec(?:_command)?|terminal|run_\w*(?:command|cmd))$/i;
const EDITOR =
  /^(?:write(?:_file)?|(?:multi|notebook)?edit(?:_file)?|editor|create(?:_file)?|(?:str_?|search_)?replace|(?:apply_)?patch)$/i;

/** Knows every agent's shell, editor and planning tools by their names and inputs. */
export function actionOf(name: string, input: Json): Action {
  const command = commandOf(input.command ?? input.cmd);
  const isEditor = EDITOR.test(name);
  const patch = isEditor
    ? stringOf(input.input ?? input.patch ?? input.patchText)
    : /^(?:cd .*&& )?apply_patch/.test(command)
      ? command
      : "";
  const patched = [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm)];
  if (patched.length > 0) return { type: "edit", files: patched.map(([, file = ""]) => file) };
  if (SHELL.test(name) && command) return { type: "command", command };
  const file = stringOf(input.file_path ?? input.filePath ?? input.notebook_path ?? input.path);
  // The agent's own scratch copy of a plan is no change to the project.
  if (isEditor && file && !file.includes("/.claude/plans/")) return { type: "edit", files: [file] };
  if (name === "ExitPlanMode" || name === "exit_plan_mode") return { type: "plan", text: stringOf(input.plan) };
  const todos = input.todos ?? input.plan;
  if (!Array.isArray(todos)) return { type: "other", name };
  const open = objectsOf(todos).filter(({ status }) => status === "pending" || status === "in_progress");
  return { type: "todos", open: open.map((todo) => stringOf(todo.content ?? todo.step ?? todo.description)) };
}

/** A list such as `["bash", "-lc", "make"]` is the script that it runs. */
export function commandOf(value: unknown): string {
  if (!Array.isArray(value)) return stringOf(value);
  const words = value.map(stringOf);
  return (/^-\w*c$/.test(words[1] ?? "") && words[0]?.endsWith("sh") ? words.slice(2) : words).join(" ");
}
