import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { access, signOut } from "../access.js";
import { mayLeave } from "../drafts.js";
import { Icon } from "../parts/icon.js";
import { hrefOf } from "../route.js";

const VIEWS = ["project", "overview", "search", "review", "timeline", "graph"] as const;
const THEMES = ["system", "light", "dark"] as const;
const THEME_KEY = "stillroom.theme";

type Theme = (typeof THEMES)[number];

const savedTheme = (): Theme => THEMES.find((theme) => theme === localStorage.getItem(THEME_KEY)) ?? "system";
document.documentElement.dataset.theme = savedTheme();

export function Brand(): VNode {
  return (
    <a class="brand" href={hrefOf("")}>
      <img src="assets/icon.svg" alt="" width={28} height={28} />
      <span>Stillroom</span>
    </a>
  );
}

export function Navigation({ view, waiting }: { view: string; waiting: number }): VNode {
  return (
    <header class="sidebar">
      <Brand />
      <nav aria-label="Views">
        {VIEWS.map((name) => (
          <a key={name} href={hrefOf(name)} aria-current={name === view ? "page" : undefined}>
            <Icon name={name} />
            <span>{name}</span>
            {name === "search" && <kbd title="Press / to search">/</kbd>}
            {name === "review" && waiting > 0 && <b class="count">{waiting > 99 ? "99+" : waiting}</b>}
          </a>
        ))}
      </nav>
      <div class="settings">
        <ThemeSwitch />
        {access.use().token && (
          <button type="button" class="quiet" onClick={() => mayLeave() && signOut()}>
            Sign out
          </button>
        )}
      </div>
    </header>
  );
}

function ThemeSwitch(): VNode {
  const [current, setCurrent] = useState(savedTheme);
  const choose = (theme: Theme): void => {
    localStorage.setItem(THEME_KEY, theme);
    document.documentElement.dataset.theme = theme;
    setCurrent(theme);
  };
  return (
    <div class="segments">
      {THEMES.map((theme) => (
        <button
          key={theme}
          type="button"
          title={`Use the ${theme} theme`}
          aria-pressed={theme === current}
          onClick={() => choose(theme)}
        >
          <Icon name={theme} />
        </button>
      ))}
    </div>
  );
}
