import { el, show } from "../dom.js";
import { outputs } from "../examples.js";
import { bracketed, brief, counted, element, figure, percent, place } from "../numbers.js";
import { figures, legend, pill, table, verdict } from "../parts.js";
import { mismatchCanvas } from "./mismatches.js";

const STATUSES = {
  equal: ["good", "equal"],
  close: ["good", "close"],
  different: ["bad", "different"],
  shape: ["bad", "other shape"],
  only_in_a: ["warn", "only in a"],
  only_in_b: ["warn", "only in b"],
};

const typeOf = (side) =>
  side
    ? `${side.complex ? "complex " : ""}${side.dtype ?? side.not_numbers} ${bracketed(side.shape)}`
    : "absent";

function typesOf({ a, b }) {
  return !a || !b || typeOf(a) === typeOf(b) ? typeOf(a ?? b) : `${typeOf(a)} against ${typeOf(b)}`;
}

function headline({ same, arrays, left_out }) {
  const total = (key) => arrays.reduce((sum, pair) => sum + BigInt(pair[key] ?? 0), 0n);
  const [count, mismatches] = [total("count"), total("mismatches")];
  const faulty = arrays.filter(({ status }) => STATUSES[status][0] !== "good").length;
  const sentences = [
    arrays.length > 1 &&
      !same &&
      `${figure(faulty)} of ${figure(arrays.length)} arrays ${faulty === 1 ? "differs" : "differ"}.`,
    arrays.length === 1 && arrays[0].status === "shape" && "Their shapes differ.",
    count !== 0n &&
      `${figure(count - mismatches)} of ${counted(count, "element")} match (${percent(count - mismatches, count)}).`,
    total("matched_nans") !== 0n &&
      `${figure(total("matched_nans"))} of them are NaN on both sides.`,
    ...left_out.map(
      ({ side, option, lines }) => `${counted(lines, "line")} of ${side} left out by --${option}.`,
    ),
  ];
  const title = !same ? "Different" : total("unequal") === 0n ? "Equal" : "Within tolerance";
  return verdict(same ? "good" : "bad", title, sentences.filter(Boolean).join(" "));
}

function figuresOf(pair) {
  if (pair.count === null)
    return figures([
      ["Status", STATUSES[pair.status][1]],
      ["a", typeOf(pair.a)],
      ["b", typeOf(pair.b)],
    ]);
  const where = ({ index }) => place(index, pair.a.shape);
  const values = ({ a, b }) => `a ${element(a, pair.a.dtype)}, b ${element(b, pair.b.dtype)}`;
  const span = ([low, high]) => (low === high ? low : `${low}..${high}`);
  const hasTolerance = Number(pair.rtol) !== 0 || Number(pair.atol) !== 0;
  const largest = (label, error) =>
    error && Number(error.error) !== 0 && [label, brief(error.error, 7), `at ${where(error)}`];
  return figures([
    [
      "Mismatches",
      figure(pair.mismatches),
      pair.region && `within ${bracketed(pair.region.map(span))}`,
    ],
    pair.first && ["First", where(pair.first), values(pair.first)],
    pair.first_nonfinite !== null && [
      "Not finite",
      figure(pair.nonfinite_mismatches),
      `first at ${where({ index: pair.first_nonfinite })}`,
    ],
    pair.pixel_mismatches !== null && [
      "Pixels",
      figure(pair.pixel_mismatches),
      "with any mismatch",
    ],
    [
      "Unequal",
      figure(pair.unequal),
      hasTolerance && `allowed: ${figure(pair.atol)} + ${figure(pair.rtol)} |b|`,
    ],
    largest("Largest error", pair.max_abs),
    largest("Largest relative error", pair.max_rel),
    ["RMSE", brief(pair.rmse, 7)],
  ]);
}

/** The server draws one pair at a time and keeps nothing, so this uploads both files again. */
function picture(pair, isOnly, { job, send }, signal) {
  const caption = el("figcaption", "Drawing the mismatches…");
  const node = el("figure.picture", { "aria-busy": true }, caption);
  const showProgress = ({ state, done }) =>
    show(caption, el("span", "Drawing the mismatches…"), `${state}, ${Math.floor(100 * done)}%`);
  const literally = (name) => name.replace(/[\\*?[]/g, "\\$&");
  const options = isOnly
    ? job.options
    : [...job.options.filter(([name]) => name !== "array"), ["array", literally(pair.name)]];
  async function draw({ report: { diff } }) {
    const isImage = pair.pixel_mismatches !== null;
    const axes =
      isImage || pair.a.shape.length <= 2 ? "Where they differ" : "Where, on the last two axes";
    const scale = diff.cell.some((cells) => cells !== "1") && `, ${diff.cell.join(" × ")} to a dot`;
    show(
      node,
      await mismatchCanvas(diff.file, isImage),
      el(
        "figcaption",
        el("span", axes, scale),
        legend([
          ["mismatch", "mismatch"],
          ["halo", "near one"],
        ]),
      ),
    );
  }
  send({ ...job, options: [...options, ["diff", true]] }, signal, showProgress)
    .then(draw)
    .catch((error) => show(node, el("figcaption", `No picture: ${error.message}`)))
    .finally(() => node.removeAttribute("aria-busy"));
  return node;
}

function render(report, context) {
  const pairs = report.arrays;
  const chosen = el("div.detail");
  const pictures = new Map();
  let drawing = new AbortController();
  // Or a walk down the table would leave an upload running for each row.
  function abandonOthers(pair) {
    for (const [other, node] of pictures)
      if (other !== pair && node.hasAttribute("aria-busy")) {
        pictures.delete(other);
        drawing.abort();
        drawing = new AbortController();
      }
  }
  function choose(pair) {
    abandonOthers(pair);
    const isOnly = pairs.length === 1 || pair.name === null;
    if (pair.count !== null && pair.mismatches !== "0" && !pictures.has(pair))
      pictures.set(pair, picture(pair, isOnly, context, drawing.signal));
    const title = el("h3", pairs.length === 1 ? typesOf(pair) : pair.name);
    show(chosen, title, pictures.get(pair), figuresOf(pair));
  }
  const columns = [
    ["Array", (pair) => pair.name ?? "(unnamed)"],
    ["Status", (pair) => pill(...STATUSES[pair.status])],
    ["#Mismatches", (pair) => figure(pair.mismatches)],
    ["#Largest error", (pair) => brief(pair.max_abs?.error ?? null)],
    ["Type", typesOf],
  ];
  if (pairs.length === 1) choose(pairs[0]);
  return [headline(report), pairs.length > 1 && table(columns, pairs, choose), chosen];
}

export default {
  verb: "Compare",
  promise: "The verdict, and a picture of where they differ, will appear here.",
  example: () => ({ ...outputs(), tol: "auto" }),
  render,
};
