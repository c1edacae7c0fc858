// The pieces that reports are made of.

import { button, el } from "./dom.js";
import { figure } from "./numbers.js";

const ROWS_AT_ONCE = 100;

/** `tone` is good, bad or plain. */
export function verdict(tone, title, ...detail) {
  return el(`div.verdict.${tone}`, el("h2", title), el("p", detail));
}

export function pill(tone, text) {
  return el(`span.pill.${tone}`, text);
}

/** Its style can shrink it to fit on a line. */
export function fitted(tag, text) {
  return el(tag, { style: { "--length": text.length } }, text);
}

/** Each entry is [label, value, note], or false to leave it out. */
export function figures(entries) {
  const item = ([label, value, note]) =>
    el(
      value.length > 13 || note?.length > 24 ? "div.long" : "div",
      el("dt", label),
      el("dd", fitted("b", value), note && el("span", note)),
    );
  return el("dl.figures", entries.filter(Boolean).map(item));
}

/**
 * Each column is [heading, item => cell]; a heading that starts with # is for numbers. With
 * `choose`, the first cell of a row is a button, and the first row starts as the chosen one.
 */
export function table(columns, items, choose) {
  const kind = (heading, tag) => (heading[0] === "#" ? `${tag}.number` : tag);
  const body = el("tbody");
  function pick(node, item) {
    body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    node.setAttribute("aria-current", true);
    choose(item);
  }
  function row(item) {
    const node = el(
      "tr",
      columns.map(([heading, cell]) => el(kind(heading, "td"), cell(item))),
    );
    if (!choose) return node;
    node.firstChild.append(
      el("button.choose", { type: "button" }, [...node.firstChild.childNodes]),
    );
    node.addEventListener("click", () => pick(node, item));
    return node;
  }
  const more = button("quiet.more", "", extend);
  function extend() {
    body.append(...items.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(row));
    more.textContent = `Show more of the ${figure(items.length)}`;
    more.hidden = body.rows.length === items.length;
  }
  extend();
  if (choose) pick(body.rows[0], items[0]);
  const headings = columns.map(([text]) =>
    el(kind(text, "th"), { scope: "col" }, text.replace("#", "")),
  );
  return el("div.table", { tabindex: 0 }, el("table", el("thead", el("tr", headings)), body), more);
}

/** Each entry is [the class of its swatch, text], or false. */
export function legend(entries) {
  const item = ([kind, text]) => el("li", el(`i.swatch.${kind}`), text);
  return el("ul.legend", entries.filter(Boolean).map(item));
}

export const withOptions = (job, ...options) => ({ ...job, options: [...job.options, ...options] });
