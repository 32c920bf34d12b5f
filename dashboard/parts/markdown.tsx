import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { noteHref } from "../route.js";
import { type Highlight, highlighter } from "./highlight.js";

// A note becomes elements straight from the parser's tokens. No string is ever read as HTML, and the only attribute
// that a note can fill is the address of a link.

interface Options {
  /** The notes that this one's links lead to. Without it, as in an excerpt, no link can be followed. */
  links?: { id: string; reference: string }[];
  highlight: Highlight;
}

const parser = new MarkdownIt({ html: false, linkify: true });
const TURN_MARKER = /^<!-- turn \d[^>\n]*-->\r?$/gm;
const WIKI_LINK = /(\[\[[^[\]\n]+\]\])/;
const WEB_ADDRESS = /^(?:https?:\/\/|mailto:)/i;

interface Props {
  text: string;
  /** A first heading that only repeats this is left out. */
  title?: string;
  /** Its words are marked. */
  query?: string;
  links?: Options["links"];
}

export function Markdown({ text, title, query, links }: Props): VNode {
  const elements = useMemo(() => {
    const tokens = parser.parse(text.replace(TURN_MARKER, ""), {});
    const repeatsTitle = tokens[0]?.type === "heading_open" && tokens[1]?.content === title;
    return elementsOf(tokens.slice(repeatsTitle ? 3 : 0).values(), { links, highlight: highlighter(query) });
  }, [text, title, query, links]);
  return <div class={links ? "prose" : "prose excerpt"}>{elements}</div>;
}

/** Takes tokens up to the one that closes the current element. */
function elementsOf(tokens: Iterator<Token>, options: Options): ComponentChildren[] {
  const elements: ComponentChildren[] = [];
  for (let { value: token } = tokens.next(); token && token.nesting >= 0; { value: token } = tokens.next()) {
    elements.push(token.nesting > 0 ? branchOf(token, elementsOf(tokens, options), options) : leafOf(token, options));
  }
  return elements;
}

function branchOf(token: Token, children: ComponentChildren, options: Options): ComponentChildren {
  if (token.hidden) return children;
  if (token.tag === "a") return linkTo(String(token.attrGet("href")), children, options);
  if (token.tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  return h(token.tag === "h1" ? "h2" : token.tag, null, children);
}

function leafOf(token: Token, options: Options): ComponentChildren {
  const { type, content, children } = token;
  if (type === "inline") return elementsOf((children ?? []).values(), options);
  if (type === "code_inline") return <code>{options.highlight(content)}</code>;
  if (type === "fence" || type === "code_block") return <pre>{options.highlight(content)}</pre>;
  if (type === "softbreak") return " ";
  if (type === "hardbreak") return <br />;
  if (type === "hr") return <hr />;
  if (type === "image") {
    return linkTo(String(token.attrGet("src")), <span class="chip">Image: {content || "not loaded"}</span>, options);
  }
  return content.split(WIKI_LINK).map((part, place) => {
    if (place % 2 === 0) return options.highlight(part);
    const [target = "", label = target] = part.slice(2, -2).split("|");
    return linkTo(target.trim(), options.highlight(label), options);
  });
}

function linkTo(address: string, label: ComponentChildren, { links }: Options): ComponentChildren {
  if (!links) return label;
  if (WEB_ADDRESS.test(address)) {
    return (
      <a href={address} title={address} target="_blank" rel="noopener noreferrer">
        {label}
      </a>
    );
  }
  const target = parser.utils.lib.mdurl.decode(address.replace(/#.*/s, ""), "");
  const note = links.find(({ reference }) => reference === target);
  return note ? <a href={noteHref(note.id)}>{label}</a> : <span class="dead-link">{label}</span>;
}
