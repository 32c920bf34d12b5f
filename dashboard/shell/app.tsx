import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useAnswer } from "../answers.js";
import { access } from "../api.js";
import { GraphView } from "../graph/graph.js";
import { NoteView } from "../note/note.js";
import { Overview } from "../overview/overview.js";
import { Empty } from "../parts/states.js";
import { Review, type Waiting } from "../review/review.js";
import { hrefOf, type Route, route } from "../route.js";
import { Search } from "../search/search.js";
import { Timeline } from "../timeline/timeline.js";
import { Navigation } from "./navigation.js";
import { SignIn } from "./sign-in.js";
import { Toast } from "./toast.js";

export function App(): VNode {
  const { token, isRefused } = access.use();
  return isRefused ? <SignIn wasWrong={token !== undefined} /> : <Shell key={token} />;
}

function Shell(): VNode {
  const here = route.use();
  const place = `${here.view} ${here.params.id}`;
  const main = useRef<HTMLElement>(null);
  const waiting: Waiting = {
    candidates: useAnswer("review", { limit: 1 }).data?.total ?? 0,
    conflicts: useAnswer("conflicts", { limit: 1 }).data?.total ?? 0,
  };
  // As on a new page, reading starts from the top.
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [place]);
  useEffect(() => {
    addEventListener("keydown", searchOnSlash);
    return () => removeEventListener("keydown", searchOnSlash);
  }, []);
  return (
    <div class="shell">
      <Navigation view={here.view} waiting={waiting.candidates + waiting.conflicts} />
      <main ref={main} tabIndex={-1} key={place}>
        {viewOf(here, waiting)}
      </main>
      <Toast />
    </div>
  );
}

function viewOf({ view, params }: Route, waiting: Waiting): VNode {
  if (view === "overview") return <Overview waiting={waiting} />;
  if (view === "search") return <Search params={params} />;
  if (view === "review") return <Review params={params} waiting={waiting} />;
  if (view === "timeline") return <Timeline params={params} />;
  if (view === "graph") return <GraphView params={params} />;
  if (view === "note" && params.id) return <NoteView id={params.id} params={params} />;
  return (
    <Empty icon="search" title="There is no such page">
      <a href={hrefOf("overview")}>Go to the overview</a>
    </Empty>
  );
}

function searchOnSlash(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (route.get().view === "search") document.querySelector<HTMLElement>("[type=search]")?.focus();
  else location.hash = hrefOf("search");
}
