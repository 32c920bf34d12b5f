import { type Command, Option } from "commander";
import { resolvePaths } from "../notes/paths.js";
import { isPaused, sessionIdIn } from "../notes/pause.js";
import { RELEVANCE_THRESHOLD } from "../recall/confidence.js";
import { quoteLaterWord } from "../recall/quote-later-word.js";
import type { Mode } from "../recall/rank.js";
import type { Hit } from "../recall/search.js";
import { call } from "./call.js";
import { colour, columns, printable } from "./format.js";
import { repeated, wholeNumber } from "./options.js";
import { namedProject, projectOrHere } from "./project-flags.js";
import type { Terminal } from "./terminal.js";

interface RecallFlags {
  mode?: Mode;
  collection?: string[];
  project?: string;
  tier?: string[];
  tag?: string[];
  kind?: string[];
  asOf?: string;
  json?: boolean;
}

function withRecallFlags(command: Command): Command {
  return command
    .addOption(new Option("--mode <mode>", "how to match").choices(["keyword", "semantic", "hybrid"]).default("hybrid"))
    .option("--collection <name>", "only this collection; may be repeated", repeated)
    .option("--project <name>", "a project's name or folder: its notes, and notes of no project")
    .option("--tier <tier>", "only this tier; may be repeated", repeated)
    .option("--tag <tag>", "only notes with this tag; may be repeated", repeated)
    .option("--kind <kind>", "only this kind of memory; may be repeated", repeated)
    .option("--as-of <day>", "answer from the notes that were current then")
    .option("--json", "print JSON");
}

function recallInput({ mode, collection, tier, tag, kind, asOf }: RecallFlags): object {
  return { mode, collections: collection, tiers: tier, tags: tag, kinds: kind, asOf };
}

export function addRecallCommands(program: Command, terminal: Terminal): void {
  const warn = (flags: { json?: boolean }, lines: string[]): void => {
    if (!flags.json) for (const line of lines) terminal.say(line);
  };

  withRecallFlags(program.command("search"))
    .summary("find the notes that answer a query")
    .argument("<query...>", 'plain words; a "quoted phrase" must occur, and a -word must not')
    .option("--limit <count>", "how many notes", wholeNumber, 10)
    .option("--explain", "show what each signal added to each score")
    .option("--archived", "search notes that expired or were deleted")
    .addHelpText(
      "after",
      `\nExamples:\n  stillroom search when do backups run\n  stillroom search '"blue-green" -staging' --tier distilled`,
    )
    .action(async (words: string[], flags: RecallFlags & { limit: number; explain?: boolean; archived?: boolean }) => {
      const query = words.join(" ");
      const project = await namedProject(terminal, flags.project);
      if (flags.archived) return printArchived(terminal, query, { ...flags, project });
      const result = await call(terminal, "search", {
        query,
        ...recallInput(flags),
        project,
        limit: flags.limit,
        explain: flags.explain,
      });
      const once = await import("../recall/once.js");
      terminal.print(flags, result, ({ hits, notices, confidence }) => {
        const heading = confidence < RELEVANCE_THRESHOLD && hits.length > 0 ? ["The nearest notes:"] : [];
        const shown = hits.map((hit) => {
          const text = once.saidOnce(hit.text);
          return formatHit({
            ...hit,
            text,
            title: once.isSaidIn(hit.title, text.split("\n", 1)[0] ?? "") ? "" : hit.title,
          });
        });
        return [...notices, ...heading, ...shown].join("\n\n");
      });
      warn(flags, result.degraded);
    });

  withRecallFlags(program.command("context"))
    .summary("pack the rules and the best passages into a budget")
    .argument("[query...]", "with none, the context holds the rules alone")
    .addOption(new Option("--everywhere", "do not keep to the project that you are in").conflicts("project"))
    .option("--max-chars <count>", "the budget in characters (default: 4000)", wholeNumber)
    .option("--max-tokens <count>", "the budget in tokens", wholeNumber)
    .addHelpText("after", "\nExample:\n  stillroom context how do we deploy --project shop --max-tokens 500")
    .action(
      async (words: string[], flags: RecallFlags & { maxChars?: number; maxTokens?: number; everywhere?: boolean }) => {
        const { maxChars, maxTokens } = flags;
        if (isPaused(resolvePaths(terminal.env), { cwd: process.cwd(), sessionId: sessionIdIn(terminal.env) })) {
          const paused = { text: "", sources: [], confidence: 0, notices: [], degraded: ["Memory is paused here."] };
          terminal.print(flags, paused, () => "");
          return warn(flags, paused.degraded);
        }
        const result = await call(terminal, "context", {
          query: words.join(" "),
          ...recallInput(flags),
          project: await projectOrHere(terminal, flags),
          maxChars,
          maxTokens,
        });
        terminal.print(flags, result, ({ text }) => printable(text));
        warn(flags, [...result.notices.filter((notice) => !result.text.includes(notice)), ...result.degraded]);
      },
    );

  program
    .command("get")
    .summary("print a note, or some of its lines")
    .argument("<file>", "a path, collection/path or id, with :from or :from:count if you like")
    .option("--json", "print JSON")
    .action(async (file: string, flags: { json?: boolean }) => {
      terminal.print(flags, await call(terminal, "get", { file, lineNumbers: false }), ({ text }) => printable(text));
    });

  program
    .command("list")
    .summary("list notes by their metadata, newest first")
    .option("--tag <tag>", "only notes with this tag")
    .option("--project <name>", "only this project's notes, by its name or folder")
    .option("--category <category>", "only this category")
    .option("--tier <tier>", "only this tier")
    .option("--created-after <day>", "only notes created on or after this day")
    .option("--limit <count>", "how many notes, at most 500", wholeNumber, 50)
    .option("--json", "print JSON")
    .action(
      async (flags: {
        tag?: string;
        project?: string;
        category?: string;
        tier?: string;
        createdAfter?: string;
        limit: number;
        json?: boolean;
      }) => {
        const { tag, category, tier, createdAfter, limit } = flags;
        const project = await namedProject(terminal, flags.project);
        const filter = { tag, category, tier, created_after: createdAfter, project, onlyProject: true };
        const rows = await call(terminal, "list", { ...filter, limit, titles: !flags.json });
        const { oneLine, shorten } = await import("../notes/text.js");
        terminal.print(
          flags,
          rows,
          () =>
            columns(
              rows.map((row) =>
                [
                  row.created ?? "undated",
                  row.tier ?? "-",
                  row.project ?? "-",
                  shorten(oneLine(row.title ?? ""), 60),
                  row.path,
                ].map(printable),
              ),
            ) || "No notes match.",
        );
        if (rows.length >= Math.min(limit, 500))
          warn(flags, [`Only the newest ${rows.length} are shown. Raise --limit, or add a filter.`]);
      },
    );
}

async function printArchived(
  terminal: Terminal,
  query: string,
  flags: { project?: string; limit: number; json?: boolean },
): Promise<void> {
  const result = await call(terminal, "searchArchived", {
    query,
    project: flags.project,
    limit: Math.min(flags.limit, 500),
  });
  terminal.print(flags, result, ({ hits, degraded }) => {
    const ending =
      hits.length > 0 ? "Bring one back with `stillroom archive bring-back FILE`." : "No archived note matches.";
    return [
      ...hits.map((hit) => formatHit({ ...hit, score: hit.score ?? 0, date: hit.state })),
      ending,
      ...degraded,
    ].join("\n\n");
  });
}

type Shown = Pick<
  Hit,
  "title" | "project" | "file" | "line" | "date" | "tier" | "text" | "score" | "explain" | "outdatedBy" | "later"
>;

function formatHit({
  title,
  project,
  file,
  line,
  date,
  tier,
  text,
  score,
  explain,
  outdatedBy,
  later = [],
}: Shown): string {
  const about = [`${file}:${line}`, project, date, tier, outdatedBy && `possibly outdated by ${outdatedBy}`]
    .filter(Boolean)
    .join(" · ");
  const shares = Object.entries(explain ?? {}).map(([signal, share]) => `${signal} ${share.toFixed(3)}`);
  return [
    ...(title ? [colour.bold(printable(title))] : []),
    colour.dim(printable(about)),
    printable(text)
      .replace(/\n\s*\n/g, "\n")
      .replace(/^/gm, "  "),
    ...later.map((word) => colour.yellow(`  ${printable(quoteLaterWord(word))}`)),
    ...(explain ? [colour.cyan(`  ${score.toFixed(3)} = ${shares.join(" + ")}`)] : []),
  ].join("\n");
}
