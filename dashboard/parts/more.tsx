import type { VNode } from "preact";
import { type Params, route, setParams } from "../route.js";

/** How many pages of a list are shown. The count is in the address, so that Back and a reload find the list as it was. */
export function pagesOf(params: Params, name = "pages"): number {
  return Math.max(1, Number.parseInt(params[name] ?? "", 10) || 1);
}

export function More({ name = "pages", label = "Show more" }: { name?: string; label?: string }): VNode {
  const showMore = (): void => setParams({ [name]: String(pagesOf(route.get().params, name) + 1) });
  return (
    <button type="button" class="more" onClick={showMore}>
      {label}
    </button>
  );
}
