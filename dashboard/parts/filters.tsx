import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Input } from "../api.js";
import { type Params, setParams } from "../route.js";
import { Segments } from "./controls.js";
import { TIERS } from "./labels.js";

const NAMES = ["tier", "project", "collection", "tag", "from", "to"];

/** The filters in the address, as search and the timeline take them. */
export function filterOf({ tier, project, collection, tag, from, to }: Params): Omit<Input<"search">, "query"> {
  const listOf = (name?: string): string[] | undefined => (name ? [name] : undefined);
  const lists = { tiers: listOf(tier), collections: listOf(collection), tags: listOf(tag) };
  return { ...lists, project, createdAfter: from, createdBefore: to };
}

export const isFiltered = (params: Params): boolean => NAMES.some((name) => params[name]);

export function Filters({ params }: { params: Params }): VNode {
  const { data } = useAnswer("overview", { days: 1 });
  return (
    <div class="filters">
      <Segments
        label="Tier"
        options={[["", "all"], ...TIERS.map((tier): [string, string] => [tier, tier])]}
        value={params.tier ?? ""}
        onChoose={(tier) => setParams({ tier })}
      />
      <Choice name="project" among={data?.projects} params={params} />
      <Choice name="collection" among={data?.collections} params={params} />

      <Day name="from" params={params} />
      <Day name="to" params={params} />
      {params.tag && <span class="chip">#{params.tag}</span>}
      {isFiltered(params) && (
        <button
          type="button"
          class="quiet"
          onClick={() => setParams(Object.fromEntries(NAMES.map((name) => [name, undefined])))}
        >
          Clear filters
        </button>
      )}
    </div>
  );
}

function Choice({ name, among = [], params }: { name: string; among?: string[]; params: Params }): VNode | null {
  const value = params[name] ?? "";
  const options = new Set(["", ...among, value]);
  if (options.size <= 2 && !value) return null;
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
