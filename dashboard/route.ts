import { mayLeave } from "./drafts.js";
import { createStore } from "./store.js";

export type Params = Record<string, string | undefined>;

/** Where the page is. It is all in the address after `#`, which is never sent to a server or a proxy's log. */
export interface Route {
  view: string;
  params: Params;
  /** Its place in the tab's history. */
  step: number;
  /** How far down the person had scrolled, if they have come back to it. */
  scrollY?: number;
}

const scrollsByStep = new Map<number, number>();

function readAddress(step: number): Route {
  const [, view = "", query] = /^#\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)), step };
}

export const route = createStore(readAddress(history.state?.step ?? 0));

// The browser would restore the scroll before the view has its answers, and so its height.
history.scrollRestoration = "manual";
history.replaceState({ step: route.get().step }, "");

addEventListener("hashchange", () => {
  const from = route.get().step;
  const isNew = history.state === null;
  if (isNew) history.replaceState({ step: from + 1 }, "");
  const { step } = history.state;
  if (step === from) return;
  // The address has already changed, so staying means going back to where it was.
  if (!mayLeave()) return history.go(from - step);
  scrollsByStep.set(from, scrollY);
  route.set({ ...readAddress(step), scrollY: isNew ? undefined : scrollsByStep.get(step) });
});

export function hrefOf(view: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

export const noteHref = (id: string): string => hrefOf("note", { id });
export const projectHref = (name: string): string => hrefOf("project", { name });

/** Goes elsewhere with no new step in the browser's history. */
export function replaceRoute(view: string, params: Params = {}): void {
  const { step } = route.get();
  history.replaceState({ step }, "", hrefOf(view, params));
  route.set(readAddress(step));
}

/** Changes some of this view's parameters. Its list starts again from the first page. */
export function setParams(changes: Params): void {
  const { view, params } = route.get();
  replaceRoute(view, { ...params, pages: undefined, ...changes });
}
