import { el, svg } from "../dom.js";
import { wall } from "../examples.js";
import { brief, counted, figure, percent } from "../numbers.js";
import { table, verdict, withOptions } from "../parts.js";

const MOST_LABELS = 99; // the server's picture has a frame around every match

/** Dims all but the matches, which never overlap. */
function veil({ matches, sample, image }) {
  const box = (x, y, { width, height }) => `M${x} ${y}h${width}v${height}h-${width}z`;
  const outline = box(0, 0, image) + matches.map(({ x, y }) => box(x, y, sample)).join("");
  return svg(
    "svg",
    { viewBox: `0 0 ${image.width} ${image.height}`, preserveAspectRatio: "none" },
    svg("path", { d: outline }),
  );
}

function picture(report) {
  const { matches, sample, image, mark, notes } = report;
  const across = (pixels) => `${(100 * pixels) / image.width}%`;
  const down = (pixels) => `${(100 * pixels) / image.height}%`;
  const boxes = matches.slice(0, MOST_LABELS).map(({ x, y }, i) => {
    const style = {
      left: across(x),
      top: down(y),
      width: across(sample.width),
      height: down(sample.height),
    };
    return el("div.match", { style }, el("b", `${i + 1}`));
  });
  const frame = el(
    "div.frame",
    el("img", { src: mark.file, alt: "The image, with each match framed" }),
    veil(report),
    boxes,
  );
  return {
    node: el("figure.picture", frame, notes.length !== 0 && el("figcaption", notes.join(" "))),
    boxes,
  };
}

function render(report) {
  const { matches, sample, image, metric } = report;
  const { node, boxes } = picture(report);
  const ranked = matches.map((match, rank) => ({ ...match, rank }));
  const columns = [
    ["Match", ({ rank }) => `${rank + 1}`],
    ["#x", ({ x }) => figure(x)],
    ["#y", ({ y }) => figure(y)],
    [`#Score, ${metric}`, ({ score }) => brief(score, 9)],
    ["#Pixels equal", (match) => percent(match.equal_pixels, report.pixels)],
  ];
  const choose = ({ rank }) =>
    boxes.forEach((box, i) => box.classList.toggle("chosen", i === rank));
  const sizeOf = ({ file, width, height }) => `${file}, ${figure(width)} × ${figure(height)}`;
  const isFound = matches.length !== 0;
  return [
    verdict(
      isFound ? "plain" : "bad",
      isFound ? counted(matches.length, "match", "matches") : "No match",
      `${sizeOf(sample)}, in ${sizeOf(image)}`,
    ),
    node,
    isFound && table(columns, ranked, choose),
  ];
}

export default {
  verb: "Find",
  promise: "The image will appear here, with the matches drawn on it.",
  example: async () => ({ ...(await wall()), top: "4" }),
  arrange: (files) => files.toSorted((a, b) => a.size - b.size),
  ask: (job, send) => send(withOptions(job, ["mark", true])),
  render,
};
