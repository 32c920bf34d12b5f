// node dist/bench/fit-advice.js HISTORIES HOME... --projects A,B
// Fits the weights and the gate of recall/advice/weights.ts on these projects alone, so that the others can check them.
// Give two HOMEs that lessons.js kept: one made with a model, and one without.
import { parseArgs } from "node:util";
import { withIndexes } from "../indexers/indexes.js";
import { lookUp } from "../memory/moments/prompt.js";
import { loadSettings } from "../notes/settings/load.js";
import type { Features } from "../recall/advice/features.js";
import { gateOf, isNearEnough } from "../recall/advice/gate.js";
import { groupOf, type Judged, withChances } from "../recall/advice/judge.js";
import type { Gate, Weights } from "../recall/advice/weights.js";
import { freshSetting, holds, type Labelled, readLabels } from "./support/histories.js";
import { type Example, fitLogistic, lossOf } from "./support/logistic.js";

/** A prompt, and the lines that could be given for it. A `foreign` one was put to another project than its own. */
interface Case {
  kind: "lesson" | "quiet" | "foreign";
  home: string;
  fold: number;
  population: number;
  lines: (Judged & { holds: boolean })[];
}

type Name = keyof Features;

const PENALTY = 0.1;
const FOLDS = 3;
/** A feature must lower the loss on prompts that it was not fitted on by this share, or it is dropped. */
const LEAST_GAIN = 0.002;
/** The share of quiet prompts that may pass the gate. The target is 0.1, and other projects will differ. */
const NOISE = 0.06;
/** Whatever the fit says, these stay: without them nothing would tell a good hit from the best of a poor lot. */
const KEPT: Name[] = ["bias", "held"];
/** How a lesson is worded says nothing of whether it bears on a prompt. */
const FOR_NOTES: Name[] = ["bias", "cosine", "coverage", "held", "meaning", "noteMeaning", "note"];

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { projects: { type: "string" } } });
const [set, ...homes] = positionals;
const projects = flags.projects?.split(",") ?? [];
if (!set || homes.length === 0 || projects.length < 2)
  throw new Error("Give the histories, kept HOMEs, and two or more --projects.");

async function casesIn(home: string, histories: string): Promise<Case[]> {
  const { lessons, quiet } = readLabels(histories);
  const isFitted = ({ project }: { project: string }): boolean => projects.includes(project);
  const next = (project: string): string => projects[(projects.indexOf(project) + 1) % projects.length] ?? project;
  const asked: (Pick<Labelled, "project" | "prompt"> & Pick<Case, "kind"> & { lesson?: Labelled })[] = [
    ...lessons.filter(isFitted).map((lesson) => ({ ...lesson, lesson, kind: "lesson" as const })),
    ...quiet.filter(isFitted).map((one) => ({ ...one, kind: "quiet" as const })),
    ...lessons
      .filter(isFitted)
      .flatMap((one, nth) => (nth % 2 ? { ...one, project: next(one.project), kind: "foreign" as const } : [])),
  ];
  return withIndexes(loadSettings({ ...process.env, HOME: home }), async (indexes) => {
    const cases: Case[] = [];
    for (const [nth, { project, prompt, kind, lesson }] of asked.entries()) {
      const { lines = [], ranking } = (await lookUp(freshSetting(indexes, project), prompt)) ?? {};
      const labelled = lines.map((line) => ({
        ...line,
        holds: lesson !== undefined && holds(line.excerpt.text, lesson),
      }));
      cases.push({ kind, home, fold: nth % FOLDS, population: ranking?.population ?? 0, lines: labelled });
    }
    return cases;
  });
}

/** A lesson that many lines hold must not outweigh one that is said once. */
function examplesOf(cases: readonly Case[], group: keyof Weights, names: readonly Name[]): Example[] {
  return cases.flatMap(({ lines }) => {
    const own = lines.filter((line) => groupOf(line) === group);
    const positives = own.filter((line) => line.holds).length;
    return own.map((line) => ({
      values: names.map((name) => line.features[name]),
      isPositive: line.holds,
      weight: line.holds ? positives ** -0.7 : 1,
    }));
  });
}

function heldOutLoss(cases: readonly Case[], group: keyof Weights, names: readonly Name[]): number {
  let loss = 0;
  for (let fold = 0; fold < FOLDS; fold++) {
    const [fitted, checked] = [false, true].map((isChecked) =>
      cases.filter((one) => (one.fold === fold) === isChecked),
    );
    loss += lossOf(
      examplesOf(checked ?? [], group, names),
      fitLogistic(examplesOf(fitted ?? [], group, names), PENALTY),
    );
  }
  return loss;
}

function fitGroup(cases: readonly Case[], group: keyof Weights, offered: readonly Name[]): Partial<Features> {
  let names = [...offered];
  let loss = heldOutLoss(cases, group, names);
  for (const name of offered.filter((one) => !KEPT.includes(one))) {
    const rest = names.filter((one) => one !== name);
    const without = heldOutLoss(cases, group, rest);
    const isDropped = without < loss * (1 + LEAST_GAIN);
    console.error(
      `${group}: ${name} lowers the loss by ${(100 * (1 - loss / without)).toFixed(1)}%${isDropped ? ", and is dropped" : ""}`,
    );
    if (isDropped) [names, loss] = [rest, without];
  }
  const weights = fitLogistic(examplesOf(cases, group, names), PENALTY);
  return Object.fromEntries(names.map((name, place) => [name, Number(weights[place]?.toFixed(2))]));
}

/** The lowest chance that lets no more than `NOISE` of the quiet prompts through, in any of the HOMEs. */
function fitGate(cases: readonly Case[], weights: Weights, gate: keyof Gate): number {
  const chances = homes.map((home) => {
    const best = cases
      .filter((one) => one.kind === "quiet" && one.home === home)
      .map(
        (one) =>
          withChances(one.lines, weights).find((line) => gateOf(line) === gate && isNearEnough(line, one))?.chance ?? 0,
      );
    return best.sort((a, b) => b - a)[Math.floor(best.length * NOISE)] ?? 0;
  });
  return Math.ceil(1000 * Math.max(...chances)) / 1000;
}

const cases: Case[] = [];
for (const home of homes) cases.push(...(await casesIn(home, set)));
const everyFeature = Object.keys(cases.flatMap(({ lines }) => lines)[0]?.features ?? {}) as Name[];
const weights = { notes: fitGroup(cases, "notes", FOR_NOTES), dialogue: fitGroup(cases, "dialogue", everyFeature) };
const gate = { unreadTalk: fitGate(cases, weights, "unreadTalk"), other: fitGate(cases, weights, "other") };
console.log(
  `export const WEIGHTS: Weights = ${JSON.stringify(weights, null, 2)};\n\nexport const GATE: Gate = ${JSON.stringify(gate)};`,
);
