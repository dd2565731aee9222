// Draws playing cards, 100 units by 140. Suits are shapes, so that no font can change them.
import { svg } from "./elements.js";

const [INK, RED, BLUE, GOLD] = ["#1c1f26", "#c4202f", "#27508f", "#e3b23c"];
const [PAPER, SKIN] = ["#fffdf7", "#fbe3c8"];

/** Each is 20 units across, about the origin. @type {Record<string, [string, string, string]>} */
const SUITS = {
  s: [
    "spades",
    INK,
    "M0-11C3-6 9.5-2.5 9.5 2.5C9.5 7.5 3.5 8.5 1 4.5C1.2 7.5 2 9.5 4 11H-4C-2 9.5-1.2 7.5-1 4.5C-3.5 8.5-9.5 7.5-9.5 2.5C-9.5-2.5-3-6 0-11Z",
  ],
  h: [
    "hearts",
    RED,
    "M0 10.5C-3 5-10 1-10-4.5C-10-11-1.5-12 0-5C1.5-12 10-11 10-4.5C10 1 3 5 0 10.5Z",
  ],
  c: [
    "clubs",
    INK,
    "M-2.2-1.6A4.9 4.9 0 1 1 2.2-1.6L1.6-.4A4.9 4.9 0 1 1 1 4C1.1 7.5 2 9.5 4 11H-4C-2 9.5-1.1 7.5-1 4A4.9 4.9 0 1 1-1.6-.4Z",
  ],
  d: ["diamonds", RED, "M0-11.5Q3.6-5 8.5 0Q3.6 5 0 11.5Q-3.6 5-8.5 0Q-3.6-5 0-11.5Z"],
};

/** @type {(...rows: number[]) => number[][]} */
const columns = (...rows) => rows.flatMap((y) => [33, 67].map((x) => [x, y]));
/** @type {(...rows: number[]) => number[][]} */
const middle = (...rows) => rows.map((y) => [50, y]);
/** @type {Record<string, number[][]>} */
const PIPS = {
  7: [...columns(28, 70, 112), ...middle(49)],
  8: [...columns(28, 70, 112), ...middle(49, 91)],
  9: [...columns(26, 55, 85, 114), ...middle(70)],
  10: [...columns(26, 55, 85, 114), ...middle(40.5, 99.5)],
};
/** @type {Record<string, string>} */
const RANKS = { A: "ace", K: "king", Q: "queen", J: "jack" };

/** @type {(d: string, fill?: string, stroke?: string, width?: number) => SVGElement} */
const shape = (d, fill = "none", stroke = INK, width = 0.6) =>
  svg("path", { d, fill, stroke, "stroke-width": width, "stroke-linejoin": "round" });

/** @type {(cx: number, cy: number, r: number, fill: string) => SVGElement} */
const dot = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill });

/** @type {(suit: string, x: number, y: number, size: number, turn?: number) => SVGElement} */
function pip(suit, x, y, size, turn = 0) {
  const [, fill, d] = SUITS[suit];
  return svg("path", { d, fill, transform: `translate(${x} ${y}) rotate(${turn}) scale(${size})` });
}

/** The same either way up. @param {SVGElement[]} parts */
function doubleHeaded(...parts) {
  const turned = parts.map((part) => part.cloneNode(true));
  return [svg("g", {}, ...parts), svg("g", { transform: "rotate(180 50 70)" }, ...turned)];
}

const face = () => [
  shape("M44 29H60V39Q59 47 52 48Q45 47 44 39Z", SKIN),
  shape("M46 33.5q2-1.2 4 0M54 33.5q2-1.2 4 0M52 35l-1.2 5h2.2"),
  dot(48, 35.6, 0.9, INK),
  dot(56, 35.6, 0.9, INK),
  shape("M49.5 43q2.5 1.8 5 0", "none", RED, 1),
];

/** @type {Record<string, (robe: string) => SVGElement[]>} */
const HEADS = {
  K: (robe) => [
    shape("M71 19l2-5 2 5V52h-4Z", "#dfe5ec"),
    shape("M68.5 51h8v3h-8Z", GOLD),
    shape("M43 28Q38 40 40 48H64Q66 40 61 28Z", "#e9e6df"),
    ...face(),
    shape("M44 39q3 7 8 6q5 1 8-6q1 12-8 16q-9-4-8-16ZM47 43q5-4 10 0q-5-1.5-10 0Z", "#e9e6df"),
    shape("M44 26Q42 16 52 16Q62 16 60 26Z", robe),
    shape("M43 30L40 17l7 6 5-9 5 9 7-6-3 13Z", GOLD),
    ...[46.5, 52, 57.5].map((x) => dot(x, 27, 1.3, RED)),
  ],
  Q: (robe) => [
    shape("M72 44q2 10-1 18", "none", "#2e7048", 1.2),
    ...[0, 1, 2, 3, 4].map((n) =>
      dot(71.5 + 2.6 * Math.sin(n * 1.257), 41 - 2.6 * Math.cos(n * 1.257), 2, RED),
    ),
    dot(71.5, 41, 1.5, GOLD),
    shape("M44 26Q38 32 39 42Q35 52 43 55L52 47L61 55Q69 52 65 42Q66 32 60 26Z", "#a85a24"),
    shape("M48 45v5l-2 2q6 7 12 0l-2-2v-5Z", SKIN),
    ...face(),
    shape("M43 35q7-2 9-6q2 4 9 6l-1-8H44Z", "#a85a24"),
    shape("M44 28L42 20q4 5 5-2q3 5 5-2q2 7 5 2q1 7 5 2l-2 8q-8-2-16 0Z", GOLD),
    dot(52, 23.5, 1.6, robe),
  ],
  J: (robe) => [
    shape("M72.3 24h1.4V64h-1.4Z", GOLD),
    shape("M73 14q5 8 0 14q-5-6 0-14Z", "#dfe5ec"),
    shape("M43 28Q40 38 39 43q2 5 6 2H59q4 3 6-2Q64 38 61 28Z", GOLD),
    shape("M44 47H60l2 5H42Z", PAPER),
    ...face(),
    shape("M54 22Q56 12 68 14Q63 17 60 24Z", PAPER),
    shape("M42 28Q37 19 51 19Q67 19 62 28Z", robe),
    shape("M42 27H62v3.5H42Z", GOLD),
  ],
};

/** @type {(rank: string, suit: string) => SVGElement[]} */
function court(rank, suit) {
  const [robe, lining] = SUITS[suit][1] === RED ? [RED, BLUE] : [BLUE, RED];
  return [
    svg("rect", { x: 23, y: 11, width: 54, height: 118, rx: 2, fill: "#fbf1d5", stroke: BLUE }),
    ...doubleHeaded(
      shape("M24 70Q24 53 43 49H61Q76 53 76 70Z", robe),
      shape("M43 49H61L58 70H42Z", lining),
      shape("M38 50.5L44 49L47 70H41ZM66 51L60 49L53 70H59Z", GOLD),
      shape("M28 66l3-3 3 3 3-3M63 63l3 3 3-3 3 3M30 60l3-3 3 3M65 60l3-3 3 3", "none", GOLD, 1),
      dot(50.5, 60, 1.2, PAPER),
      ...HEADS[rank](robe),
      pip(suit, 31.5, 21.5, 0.62),
    ),
    shape("M24 68H76v4H24Z", GOLD),
    dot(50, 70, 6.5, INK),
    dot(50, 70, 5.9, PAPER),
    pip(suit, 50, 70, 0.38),
  ];
}

/** @type {(words: string, y: number, size: number, fill: string) => SVGElement} */
function lettering(words, y, size, fill) {
  const squeezed = words.length > 1 && { textLength: 19, lengthAdjust: "spacingAndGlyphs" };
  const place = { x: 12.5, y, "font-size": size, "text-anchor": "middle" };
  return svg("text", { ...place, ...squeezed, fill }, words);
}

function joker() {
  const jester = [
    shape("M44 45L34 54l9-1-1 9 7-6 3 9 3-9 7 6-1-9 9 1-10-9Z", RED),
    shape("M49 47v9l3 9 3-9v-9Z", BLUE),
    ...face(),
    shape("M47.5 41.5q4.5 6.5 9 0Z", RED),
    shape("M47 30Q45 16 54 9Q54 20 58 30Z", GOLD),
    shape("M44 31Q42 22 35 26Q40 10 52 29ZM60 31Q62 22 69 26Q64 10 52 29Z", BLUE),
    shape("M43 28H61v3.5H43Z", RED),
    ...[
      [35, 27],
      [69, 27],
      [54, 9],
      [34, 55],
      [70, 55],
      [42, 63],
      [62, 63],
      [52, 66],
    ].map(([x, y]) => dot(x, y, 1.9, GOLD)),
  ];
  return [
    svg("g", { transform: "translate(-30.5 12) scale(1.55)" }, ...jester),
    ...doubleHeaded(...[..."JOKER"].map((letter, n) => lettering(letter, 17 + 12 * n, 13, BLUE))),
  ];
}

/** @param {string} code */
function front(code) {
  if (code === "Joker") return joker();
  const [rank, suit] = [code.slice(0, -1), code.slice(-1)];
  const colour = SUITS[suit][1];
  const corners = doubleHeaded(lettering(rank, 24, 23, colour), pip(suit, 12.5, 37, 0.78));
  if (rank === "A") return [...corners, pip(suit, 50, 70, suit === "s" ? 2.6 : 2)];
  if (rank in HEADS) return [...corners, ...court(rank, suit)];
  return [...corners, ...PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.86, y > 70 ? 180 : 0))];
}

function back() {
  let lattice = "";
  for (let x = 15; x <= 85; x += 10) {
    for (let y = 10; y <= 120; y += 10) lattice += `M${x} ${y}l5 5-5 5-5-5Z`;
  }
  return [
    svg("rect", { x: 6, y: 6, width: 88, height: 128, rx: 4, fill: "#8a1f2d" }),
    shape(lattice, "#9e2b39", "#dba38f", 0.5),
    shape("M50 42L72 70L50 98L28 70Z", "#6e1622", GOLD, 1.5),
    shape("M50 55l3.5 11.5L62 70l-8.5 3.5L50 85l-3.5-11.5L38 70l8.5-3.5Z", GOLD, "none"),
  ];
}

/** @param {string} code As in `10h` or `Joker`, or `?` for a back. */
export function cardPicture(code) {
  const parts = code === "?" ? back() : front(code);
  return svg("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, ...parts);
}

/** @param {string} code */
export function cardName(code) {
  if (code === "?") return "face-down card";
  if (code === "Joker") return "joker";
  const rank = code.slice(0, -1);
  return `${RANKS[rank] ?? rank} of ${SUITS[code.slice(-1)][0]}`;
}

/** @param {string} suit As in `hearts`. */
export function suitPicture(suit) {
  const about = { class: "suit", viewBox: "-16 -16 32 32", role: "img", "aria-label": suit };
  return svg("svg", about, dot(0, 0, 16, PAPER), pip(suit[0], 0, 0, 1));
}
