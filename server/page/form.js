// A view's form. A control's name is that of its option; data-operand marks an operand, data-local
// a choice that is only the page's, and data-when="name=value ..." what depends on one.

import { el, show } from "./dom.js";
import { counted, size } from "./numbers.js";

const examples = new Map();

const zonesOf = (form) => [...form.querySelectorAll("input[type=file]")];

function setFiles(input, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
}

/** Brings what is shown into line with the controls' values. */
function refresh(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const conditions = part.dataset.when.split(" ").map((each) => each.split("="));
    part.hidden = !conditions.some(([name, value]) => form.elements[name].value === value);
    for (const control of part.querySelectorAll("input, select")) control.disabled = part.hidden;
  }
  for (const input of zonesOf(form)) {
    const files = [...input.files];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    const name = files.length === 1 ? files[0].name : counted(files.length, "file");
    input.parentElement.classList.toggle("filled", files.length !== 0);
    show(
      input.parentElement.querySelector(".chosen"),
      el("b", name),
      el("span", [input.dataset.role, size(bytes)].filter(Boolean).join(" · ")),
    );
  }
}

/** Files fill the zone that they land on; several, or any that land elsewhere, fill each in turn. */
export function takeDrop(form, files, target) {
  forgetExample(form);
  const zones = zonesOf(form);
  const aimed = target.closest?.(".drop")?.querySelector("input");
  if (zones[0].multiple) setFiles(zones[0], files);
  else if (files.length === 1)
    setFiles(aimed ?? zones.find((zone) => !zone.files.length) ?? zones[0], files);
  else zones.forEach((zone, i) => setFiles(zone, [files[i]]));
  refresh(form);
}

/** Files that are dropped together come in no order that the user chose. */
export function swapFiles(form) {
  const zones = zonesOf(form);
  const files = zones.map((zone) => [...zone.files]).reverse();
  zones.forEach((zone, i) => setFiles(zone, files[i]));
  // The example's files are still the example's.
  const example = examples.get(form);
  if (example) for (const zone of zones) example[zone.name] = zone.files[0];
  refresh(form);
}

export const takesFiles = (form) => zonesOf(form).length !== 0;

export function prepare(form) {
  if (takesFiles(form)) form.append(document.getElementById("reading").content.cloneNode(true));
  for (const input of zonesOf(form)) input.parentElement.append(el("span.chosen"));
  for (const input of form.querySelectorAll("input:not([type])"))
    Object.assign(input, { autocomplete: "off", autocapitalize: "none", spellcheck: false });
  form.addEventListener("change", ({ target }) =>
    (target.type === "file" ? forgetExample : refresh)(form),
  );
  refresh(form);
}

/** An example's range or tolerance must not linger, to be applied to the user's own file. */
function forgetExample(form) {
  for (const [name, value] of Object.entries(examples.get(form) ?? {})) {
    const control = form.elements[name];
    if ((control.files?.[0] ?? control.value) !== value) continue;
    if (control instanceof RadioNodeList) control[0].checked = true;
    else control.value = "";
  }
  examples.delete(form);
  refresh(form);
}

/** Clears it, and sets the named controls to values or files. */
export function fillWithExample(form, values) {
  form.reset();
  examples.set(form, values);
  for (const [name, value] of Object.entries(values))
    if (value instanceof File) setFiles(form.elements[name], [value]);
    else form.elements[name].value = value;
  refresh(form);
}

export function read(form) {
  const operands = [];
  const options = [];
  for (const control of form.elements) {
    const { name, type, dataset } = control;
    const value = control.value?.trim();
    const isOff = ["radio", "checkbox"].includes(type) && !control.checked;
    if (!name || !value || control.disabled || isOff || "local" in dataset) continue;
    if (type === "file") operands.push(...[...control.files].map((file) => [name, file]));
    else if (dataset.operand === "many")
      operands.push(...value.split(/,?\s+/).map((n) => [name, n]));
    else if ("operand" in dataset) operands.push([name, value]);
    else options.push([name, type === "checkbox" || value]);
  }
  return { operands, options };
}

/** Marks the controls whose options a message names, and brings them into sight. */
export function pointOut(form, message) {
  for (const control of form.querySelectorAll("input, select")) {
    const isNamed = new RegExp(`--${control.name}\\b`).test(message);
    control.classList.toggle("named", isNamed);
    if (isNamed) control.closest("details")?.setAttribute("open", "");
  }
}
