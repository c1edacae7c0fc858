// Under each result: where it ran, how long it took, and how to do the same from a shell.

import { isUpload, token, urlOf } from "./api.js";
import { button, el, show } from "./dom.js";
import { duration } from "./numbers.js";

function quoted(word) {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  // A control character would act when pasted, even within quotes.
  const escape = (character) => `'$'\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}''`;
  // deno-lint-ignore no-control-regex
  return `'${word.replaceAll("'", "'\\''").replace(/[\x00-\x1f\x7f]/g, escape)}'`;
}

function anynCommand({ words, operands, options }) {
  const path = (name) => (name.startsWith("-") ? `./${name}` : name);
  const values = operands.map((pair) => (isUpload(pair) ? path(pair[1].name) : pair[1]));
  const flags = options.flatMap(([name, value]) => [
    `--${name}`,
    ...(value === true ? [] : [value]),
  ]);
  return ["anyn", ...words, ...values, ...flags].map(quoted);
}

function curlCommand(job) {
  // Outside its own quotes, curl gives ; and , in a name a meaning, and takes - for standard input.
  const path = (name) =>
    /^\w[\w.-]*$/.test(name) ? name : `"./${name.replace(/["\\]/g, "\\$&")}"`;
  const fields = job.operands
    .filter(isUpload)
    .flatMap(([name, file]) => ["-F", `${name}=@${path(file.name)}`]);
  const curl = token() ? 'curl -H "Authorization: Bearer $ANYN_TOKEN"' : "curl";
  return [curl, ...[...fields, urlOf(job)].map(quoted)];
}

export function receipt(job, device, milliseconds) {
  const commands = { anyn: anynCommand(job), curl: curlCommand(job) };
  const code = el("code", { tabindex: 0 });
  const copy = button("quiet", "Copy", async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent); // only a secure context has one
    copy.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  const choices = Object.keys(commands).map((name) => button("quiet", name, () => choose(name)));
  function choose(name) {
    show(code, commands[name].map((word, i) => [i !== 0 && " ", el("span", word)]));
    copy.textContent = "Copy";
    for (const choice of choices) choice.setAttribute("aria-pressed", choice.textContent === name);
  }
  choose("anyn");
  return el(
    "div.receipt",
    el("p", el("b.time", duration(milliseconds)), " on ", el("b.where", device)),
    el("div.choices", choices, copy),
    code,
  );
}
