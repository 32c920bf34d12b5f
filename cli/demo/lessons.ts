// What a language model might make of the story's sessions. The demo runs with none.
import type { WrittenLesson } from "../../promoters/lessons/question.js";

type Scripted = Pick<WrittenLesson, "kind" | "title" | "statement" | "when" | "quote"> & Partial<WrittenLesson>;

export const LESSONS: Scripted[] = [
  {
    kind: "cause",
    title: "The build needs a 4 GB heap",
    statement:
      "The production build runs out of memory while it resizes the catalogue photos. Run `pnpm build` with `NODE_OPTIONS=--max-old-space-size=4096`.",
    when: "The build fails, or dies with a heap error.",
    commands: ["pnpm build"],
    errors: ["JavaScript heap out of memory"],
    quote: "The build ran out of memory while resizing the new catalogue photos.",
  },
  {
    kind: "decision",
    title: "Dashboards sit behind Caddy, not nginx",
    statement: "The dashboards are served by Caddy instead of nginx, because it renews certificates by itself.",
    when: "Adding a site, or changing the proxy or its certificates.",
    quote: "put the dashboards behind Caddy instead of nginx",
  },
  {
    kind: "trap",
    title: "Stripe sends a webhook again after a timeout",
    statement:
      "Stripe sends a webhook again if the shop takes over 10 seconds to answer. Answer first, and look up the event id before making an order.",
    when: "An order or a receipt appears twice, or the webhook handler is being changed.",
    quote: "Stripe sends a webhook again if the shop takes over 10 seconds to answer",
  },
  // Only the agent said this, so as a rule it waits in Review.
  {
    kind: "rule",
    title: "Try a restore in a scratch folder",
    statement: "To check a backup, run `sudo restic restore latest --target /tmp/check`, and compare the checksums.",
    when: "Checking that a backup restores.",
    quote: "every checksum matched",
  },
];
