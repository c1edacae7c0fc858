import { el, show } from "../dom.js";
import { readings } from "../examples.js";
import { bracketed, brief, counted, element, figure, place } from "../numbers.js";
import { figures, table, verdict, withOptions } from "../parts.js";
import { histogram } from "./histogram.js";

const typeOf = (array) => `${array.dtype} ${bracketed(array.shape)}`;

function detail(array) {
  const at = (index) => index !== null && `at ${place(index, array.shape)}`;
  const nonfinite = BigInt(array.nan_count) + BigInt(array.inf_count);
  const kinds = [
    array.nan_count !== "0" &&
      `${counted(array.nan_count, "NaN")} skipped, first ${at(array.first_nan)}`,
    array.inf_count !== "0" && counted(array.inf_count, "infinity", "infinities"),
  ];
  return [
    array.histogram && histogram(array),
    figures([
      ["Min", element(array.min, array.dtype), at(array.argmin)],
      ["Max", element(array.max, array.dtype), at(array.argmax)],
      ["Not finite", figure(nonfinite), kinds.filter(Boolean).join("; ")],
      ["Exact sum", figure(array.sum)],
      ["Mean", figure(array.mean)],
      ["Standard deviation", figure(array.std)],
    ]),
  ];
}

function several(arrays) {
  const files = new Set(arrays.map(({ file }) => file));
  const label = ({ file, name }) =>
    files.size === 1 ? (name ?? file) : [file, name].filter(Boolean).join(": ");
  const total = arrays.reduce((sum, { count }) => sum + BigInt(count), 0n);
  const chosen = el("div.detail");
  const columns = [
    ["Array", label],
    ...["min", "max", "mean", "std"].map((key) => [`#${key}`, (array) => brief(array[key])]),
    ["#NaNs", (array) => figure(array.nan_count)],
    ["Type", typeOf],
  ];
  const title = files.size === 1 ? arrays[0].file : counted(files.size, "file");
  return [
    verdict("plain", title, `${counted(arrays.length, "array")}, ${counted(total, "element")}`),
    table(columns, arrays, (array) => show(chosen, el("h3", label(array)), detail(array))),
    chosen,
  ];
}

function only(array) {
  const facts = [
    array.name,
    typeOf(array),
    array.complex && "complex",
    counted(array.count, "element"),
  ];
  return [verdict("plain", array.file, facts.filter(Boolean).join(" · ")), detail(array)];
}

export default {
  verb: "Measure",
  promise: "The figures and a histogram will appear here.",
  example: () => ({ file: readings(), bins: "80", range: "0:40" }),
  job: (job) => withOptions(job, ["histogram", true]),
  render: ({ arrays, skipped }) => [
    arrays.length === 1 ? only(arrays[0]) : several(arrays),
    skipped.length !== 0 &&
      table(
        [
          ["Skipped", ({ file, name }) => name ?? file],
          ["Holds", ({ why }) => why],
        ],
        skipped,
      ),
  ],
};
