// Which elements a launch reaches: all of them in a bar, and one by one around the point where it
// ends. Threads are counted as if the launch had one dimension.

import { el } from "../dom.js";
import { counted, figure } from "../numbers.js";
import { legend } from "../parts.js";

const CELLS = 256n; // in the close-up
const ROW = 32n; // a warp
const MOST_STRIPES = 128n;

const least = (a, b) => (a < b ? a : b);
const most = (a, b) => (a > b ? a : b);
const volume = (extents) => extents.reduce((product, extent) => product * BigInt(extent), 1n);

/** Elements below `reached` are covered, in stripes that are blocks, or passes of the loop. */
function coverageOf(report, indexBits) {
  const codes = report.findings.map(({ code }) => code);
  const starts = !["block_too_large", "grid_too_large", "grid_empty"].some((code) =>
    codes.includes(code),
  );
  const count = BigInt(report.count);
  const block = volume(report.block);
  const threads = starts ? volume(report.grid) * block : 0n;
  const loops = report.grid_stride && threads !== 0n;
  const indices = 1n << BigInt(indexBits - 1);
  return {
    count,
    reached: least(loops ? count : least(threads, count), indices),
    end: most(count, threads),
    stripe: most(loops && threads < count ? threads : block, 1n),
    stripeName: loops && threads < count ? "pass of the loop" : "block",
  };
}

function bar({ count, reached, end, stripe }) {
  const part = (kind, size) =>
    el(`i.${kind}`, { style: { "flex-grow": Number((size * 1000000n) / end) } });
  const stripes = (reached + stripe - 1n) / stripe;
  const covered =
    stripes > MOST_STRIPES
      ? [part("even", reached)]
      : Array.from({ length: Number(stripes) }, (_, i) =>
          part(i % 2 ? "odd" : "even", least(stripe, reached - BigInt(i) * stripe)),
        );
  return [
    el(
      "div.span",
      covered,
      reached < count && part("missed", count - reached),
      count < end && part("spare", end - count),
    ),
    el("div.ticks", el("span", "0"), el("span", figure(end - 1n))),
  ];
}

function closeUp({ count, reached, end, stripe }) {
  const first = (most(reached - CELLS / 2n, 0n) / ROW) * ROW;
  function cell(index) {
    if (index >= end) return el("i.beyond");
    if (index >= count) return el("i.spare", { title: `thread ${figure(index)} has no element` });
    const kind = index >= reached ? "missed" : (index / stripe) % 2n ? "odd" : "even";
    return el(`i.${kind}`, { title: `element ${figure(index)}` });
  }
  const rows = [];
  for (let start = first; start < least(first + CELLS, end); start += ROW)
    rows.push(
      el("span", figure(start)),
      Array.from({ length: Number(ROW) }, (_, i) => cell(start + BigInt(i))),
    );
  return el(
    "div.cells",
    { role: "img", "aria-label": `The elements from ${figure(first)}, one by one` },
    rows,
  );
}

export function coverage(report, indexBits) {
  const facts = coverageOf(report, indexBits);
  const { count, reached, end } = facts;
  const range = (from, to) =>
    to - from === 1n ? figure(from) : `${figure(from)} to ${figure(to - 1n)}`;
  if (end === 0n) return null;
  return el(
    "figure.coverage",
    el("figcaption", `Every element, with the shade changing at each ${facts.stripeName}`),
    bar(facts),
    el("p", "Where it ends, a square to an element"),
    closeUp(facts),
    legend([
      reached !== 0n && ["even", `${figure(reached)} covered`],
      reached < count && ["missed", `${figure(count - reached)} missed: ${range(reached, count)}`],
      count < end && ["spare", `${counted(end - count, "thread")} to spare`],
    ]),
  );
}
