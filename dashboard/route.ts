import { createStore } from "./store.js";

export type Params = Record<string, string | undefined>;

/** Where the page is. It is all in the address after `#`, which is never sent to a server or a proxy's log. */
export interface Route {
  view: string;
  params: Params;
}

function readAddress(): Route {
  const [, view, query] = /^#\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = createStore(readAddress());
addEventListener("hashchange", () => route.set(readAddress()));

export function hrefOf(view: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

export const noteHref = (id: string): string => hrefOf("note", { id });

/** Changes some of this view's parameters, with no new step in the browser's history. */
export function setParams(changes: Params): void {
  const { view, params } = route.get();
  history.replaceState(null, "", hrefOf(view, { ...params, ...changes }));
  route.set(readAddress());
}
