import type { VNode } from "preact";

const ring = (x: number, y: number, radius: number): string =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  project: "M3 5h5l2 2h7v9H3z",
  lesson: "M6 3h8v14l-4-3.5L6 17z",
  overview: "M3 5h14M5.5 10h9M8 15h4",
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  review: "M3 11l2.5-7h9l2.5 7v5H3zM3 11h4l1 2h4l1-2h4",
  timeline: `${ring(10, 10, 7)}M10 6v4l2.5 2`,
  graph: `${ring(5, 10, 2)}${ring(14.5, 4.5, 2)}${ring(14.5, 15.5, 2)}M6.8 9l6-3.5M6.8 11l6 3.5`,
  system: "M3 4h14v9.5H3zM7 17h6",
  light: `${ring(10, 10, 3)}M10 2.5v1.5M10 16v1.5M2.5 10H4M16 10h1.5M4.7 4.7l1 1M14.3 14.3l1 1M4.7 15.3l1-1M14.3 5.7l1-1`,
  dark: "M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5",
  check: "M4 10.5l4 4 8-9",
  warning: "M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.2v.1",
  info: `${ring(10, 10, 7)}M10 9.5v4M10 6.7v.1`,
  edit: "M3.5 16.5l1-4 9-9 3 3-9 9zM11.5 5.5l3 3",
  pin: "M7 3h6M8 3v5l-3 4h10l-3-4V3M10 12v5.5",
  forget: `${ring(10, 10, 7)}M5 15L15 5`,
  arrow: "M4 10h12M12 6l4 4-4 4",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
