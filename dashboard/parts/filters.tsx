import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAnswer } from "../answers.js";
import type { Input } from "../api.js";
import { dateText } from "../format.js";
import { type Params, setParams } from "../route.js";
import { Segments } from "./controls.js";
import { TIERS } from "./labels.js";

/** Each filter in the address, and how it reads while it is set. */
const LABELS: Record<string, (value: string) => string> = {
  tier: (tier) => tier,
  project: (project) => project,
  collection: (collection) => `in ${collection}`,
  tag: (tag) => `#${tag}`,
  from: (day) => `from ${dateText(day)}`,
  to: (day) => `to ${dateText(day)}`,
  current: () => "not superseded",
};

const activeIn = (params: Params): string[] => Object.keys(LABELS).filter((name) => params[name]);

export const isFiltered = (params: Params): boolean => activeIn(params).length > 0;

/** The filters in the address, as search and the timeline take them. Days begin and end where the viewer is. */
export function filterOf({ tier, project, collection, tag, from, to }: Params): Omit<Input<"search">, "query"> {
  const listOf = (name?: string): string[] | undefined => (name ? [name] : undefined);
  // A day that is none is sent as it is, for the API to say what is wrong with it.
  const instantOf = (day: string, clock: string): string => new Date(`${day}T${clock}`).toJSON() ?? day;
  return {
    tiers: listOf(tier),
    collections: listOf(collection),
    tags: listOf(tag),
    project,
    onlyProject: true,
    from: from && instantOf(from, "00:00"),
    to: to && instantOf(to, "23:59:59.999"),
  };
}

/** On a phone the controls fold away, and the chips alone say what is set. */
export function Filters({ params }: { params: Params }): VNode {
  const { data } = useAnswer("overview", { days: 1, withTags: true });
  const [isOpen, setOpen] = useState(false);
  const active = activeIn(params);
  const clear = (names: string[]): void => setParams(Object.fromEntries(names.map((name) => [name, undefined])));
  return (
    <div class="filters">
      <button type="button" class="unfold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Filters
      </button>
      <div class="choices">
        <Segments
          label="Tier"
          options={[["", "all"], ...TIERS.map((tier): [string, string] => [tier, tier])]}
          value={params.tier ?? ""}
          onChoose={(tier) => setParams({ tier })}
        />
        <Choice name="project" among={data?.projects} params={params} />
        {(params.collection || data?.collections[1]) && (
          <Choice name="collection" among={data?.collections} params={params} />
        )}
        <Choice name="tag" among={data?.tags} params={params} />
        <div class="days">
          <Day name="from" params={params} />
          <Day name="to" params={params} />
        </div>
      </div>
      {active.map((name) => (
        <button key={name} type="button" class="chip chosen" title="Remove this filter" onClick={() => clear([name])}>
          {LABELS[name]?.(params[name] ?? "")}
        </button>
      ))}
      {active.length > 0 && (
        <button type="button" class="quiet" onClick={() => clear(active)}>
          Clear filters
        </button>
      )}
    </div>
  );
}

function Choice({ name, among = [], params }: { name: string; among?: string[]; params: Params }): VNode | null {
  const value = params[name] ?? "";
  const options = new Set(["", ...among, value]);
  if (options.size === 1) return null;
  return (
    <select aria-label={name} value={value} onChange={(event) => setParams({ [name]: event.currentTarget.value })}>
      {[...options].map((option) => (
        <option key={option} value={option}>
          {option || `Any ${name}`}
        </option>
      ))}
    </select>
  );
}

function Day({ name, params }: { name: string; params: Params }): VNode {
  // The field is left to itself while it is typed in, when its year passes through 0002, 0020 and 0202.
  const show = (field: HTMLInputElement | null): void => {
    if (field && field !== document.activeElement) field.value = params[name] ?? "";
  };
  return (
    <label class="day">
      {name}
      <input
        ref={show}
        type="date"
        min="1000-01-01"
        max="9999-12-31"
        onChange={({ currentTarget: field }) => setParams({ [name]: field.validity.valid ? field.value : undefined })}
      />
    </label>
  );
}
