import { button, el } from "../dom.js";
import { brief, counted, figure } from "../numbers.js";

const MOST_BARS = 240; // any more would be thinner than a pixel on a phone

/** Each is {low, high, count}. Neighbours are joined if there are too many. */
function barsOf({ edges, counts }) {
  const step = Math.ceil(counts.length / MOST_BARS);
  return Array.from({ length: Math.ceil(counts.length / step) }, (_, i) => ({
    low: edges[i * step],
    high: edges[Math.min((i + 1) * step, counts.length)],
    count: counts.slice(i * step, (i + 1) * step).reduce((sum, count) => sum + BigInt(count), 0n),
  }));
}

/** Each is [its place, from 0 to 1, and its value]. They mark edges, or else bars of one value. */
function ticksOf(bars, areValues, most) {
  const places = areValues ? bars.length : bars.length + 1;
  const step = Math.max(1, Math.ceil((places - 1) / (most - 1)));
  return Array.from({ length: Math.ceil(places / step) }, (_, i) => [
    (i * step + (areValues ? 0.5 : 0)) / bars.length,
    bars[i * step]?.low ?? bars.at(-1).high,
  ]);
}

export function histogram({ histogram: data, dtype, max }) {
  const bars = barsOf(data);
  const highest = Math.max(1, ...bars.map(({ count }) => Number(count)));
  const [low, high] = [Number(bars[0].low), Number(bars.at(-1).high)];
  // The last bar takes in its upper edge too, so it holds one integer only if none lies there.
  const areValues =
    low === high ||
    (!dtype.includes("f") && Number.isInteger(low) && high - low === bars.length && Number(max) < high);
  // Enough digits to tell the edges apart, however far they are from 0.
  const spread = Math.log10(Math.max(-low, high) / (high - low));
  const digits = Number.isFinite(spread) ? Math.min(17, 3 + Math.max(0, Math.ceil(spread))) : 5;
  const outside = data.outside === "0" ? "" : `, and ${figure(data.outside)} outside them`;
  const summary = `${counted(data.counts.length, "bin")}${outside}`;

  const edge = (value) => brief(value, digits + 1);
  const describe = ({ count, low, high }) =>
    `${figure(count)} ${areValues ? `equal to ${figure(low)}` : `from ${edge(low)} to ${edge(high)}`}`;
  const readout = el("span", { "aria-live": "polite" }, summary);
  const nodes = bars.map((_, i) => el("div", { pointerenter: () => point(i) }, el("i")));
  let pointed = -1;
  function point(i) {
    nodes[pointed]?.classList.remove("pointed");
    nodes[(pointed = i)]?.classList.add("pointed");
    readout.textContent = bars[i] ? describe(bars[i]) : summary;
  }
  function step(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) point(Math.min(Math.max(pointed + move, 0), bars.length - 1));
  }

  const toggle = button("quiet", "Log scale", () =>
    scale(toggle.getAttribute("aria-pressed") !== "true"),
  );
  function scale(isLog) {
    const height = isLog ? Math.log1p : Number;
    toggle.setAttribute("aria-pressed", isLog);
    bars.forEach(({ count }, i) => {
      const share = height(Number(count)) / height(highest);
      nodes[i].firstChild.style.height = count ? `max(2px, ${100 * share}%)` : "0";
    });
  }
  scale(false);

  const label = (value) => brief(value, digits);
  const isCrowded = ticksOf(bars, areValues, 5).some(([, value]) => label(value).length > 8);
  const tick = ([place, value]) => el("span", { style: { "--place": place } }, label(value));
  const leave = () => point(-1);
  return el(
    "figure.histogram",
    el("figcaption", readout, toggle),
    el(
      "div.bars",
      { tabindex: 0, role: "img", "aria-label": "Histogram. The arrow keys read each bin" },
      { pointerleave: leave, blur: leave, keydown: step },
      nodes,
    ),
    el("div.ticks", ticksOf(bars, areValues, isCrowded ? 2 : 5).map(tick)),
  );
}
