import { LIMITS, StillroomError } from "../memory/public.js";
import { markdownOf, type Values, valueAt } from "./values.js";

export type Template = string | string[] | Record<string, string>;

/** `{a.dotted.path}`, or `/{text/}` for braces that are meant as they are. */
const VARIABLE = /\/\{([^{}]*)\/\}|\{([\p{L}_][\p{L}\p{N}_.-]*)\}/gu;

/**
 * Fills a prompt from the first of `roots` that has each variable. A section is left out if any of its variables is
 * missing or empty, and `omitted` names those. The sections of plain text are its paragraphs. A value is never filled in
 * turn, so braces in a user's words stay as they are.
 */
export function fillTemplate(template: Template, ...roots: Values[]): { text: string; omitted: string[] } {
  const sections = typeof template === "string" ? template.split(/\r?\n(?:[ \t]*\r?\n)+/) : Object.values(template);
  const omitted = new Set<string>();
  let room = LIMITS.requestBytes;
  const filled = sections.flatMap((section) => {
    let isWhole = true;
    const text = section.replaceAll("\r\n", "\n").replace(VARIABLE, (_, literal?: string, path = "") => {
      if (literal !== undefined) return `{${literal}}`;
      const value = markdownOf(valueAt(path, ...roots));
      room -= value.length;
      if (room < 0) throw tooLong();
      if (!value) omitted.add(path);
      isWhole &&= value !== "";
      return value;
    });
    return (isWhole && text.replace(/^\uFEFF/, "").trimEnd()) || [];
  });
  return { text: filled.join("\n\n"), omitted: [...omitted] };
}

function tooLong(): StillroomError {
  const message = `template: once filled, it may have at most ${LIMITS.requestBytes} characters.`;
  return new StillroomError("too_large", message, { field: "template" });
}
