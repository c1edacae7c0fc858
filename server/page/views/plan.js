import { el } from "../dom.js";
import { counted, figure } from "../numbers.js";
import { verdict } from "../parts.js";
import { coverage } from "./coverage.js";

/** "49 blocks" or "16 × 16 threads" */
function geometry(extents, unit) {
  const axes = extents.findLastIndex((extent) => extent !== "1") + 1;
  return axes <= 1
    ? counted(extents[0], unit)
    : `${extents.slice(0, axes).map(figure).join(" × ")} ${unit}s`;
}

function finding({ code, severity, message }) {
  return el(
    `div.notice.${severity === "error" ? "bad" : "warn"}`,
    el("b", `${severity}: `, el("code", code)),
    message.split(/(?<=\.) /).map((sentence) => el("p", sentence)),
  );
}

function render(report, { job }) {
  const options = Object.fromEntries(job.options);
  const title = !report.ok
    ? "This launch fails"
    : options.grid
      ? "This launch works"
      : "Use this launch";
  const launch = `${geometry(report.grid, "block")} of ${geometry(report.block, "thread")}`;
  const manner = report.grid_stride ? "in a grid-stride loop" : "one a thread";
  return [
    verdict(
      report.ok ? "good" : "bad",
      title,
      `${launch} for ${counted(report.count, "element")}, ${manner}.`,
    ),
    coverage(report, Number(options["index-bits"] ?? 64)),
    report.findings.map(finding),
    el("p.hint", `The limits are those of ${report.limits}.`),
  ];
}

export default {
  verb: "Check",
  promise: "The elements that the launch covers will appear here.",
  example: () => ({ n: "50,000", grid: "48", block: "1024" }),
  render,
};
