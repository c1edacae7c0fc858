// What every view does: read its form, send the job, show its progress, and then its result.

import { send } from "./api.js";
import { button, el, show } from "./dom.js";
import * as forms from "./form.js";
import { receipt } from "./receipt.js";

const STATES = { uploading: "Uploading", queued: "Waiting for its turn", running: "Working" };

export function failure(error) {
  return el(
    "div.notice.bad",
    { role: "alert" },
    el("b", "That did not work"),
    el("p", error.message),
  );
}

function progressPanel(cancel) {
  const label = el("b", "Working");
  const share = el("span");
  const bar = el("progress", { "aria-label": "Progress" });
  const node = el("div.working", el("p", label, share), bar, button("plain", "Cancel", cancel));
  function update({ state, done }) {
    label.textContent = STATES[state];
    share.textContent = done ? `${Math.floor(100 * done)}%` : "";
    if (done) bar.value = done;
    else bar.removeAttribute("value");
  }
  return { node, update };
}

/**
 * `view` has `verb` and `promise`, which are texts; `example(form)`, which gives values for the
 * form; `render(report, context)`; and perhaps `job(job, form)`, `ask(job, send)` and
 * `arrange(files)`, which change what is shown as the command, what is sent, and a drop's order.
 */
export function mount(section, view) {
  const form = section.querySelector("form");
  const result = el("div.result", { role: "region", "aria-label": "Result" });
  const announcer = el("p.unseen", { role: "status" });
  const submit = el("button.primary", view.verb);
  let running = new AbortController();

  function rest(message) {
    show(result, el("div.idle", el("div.motif"), el("p", message)));
  }

  function cancel() {
    running.abort();
    result.removeAttribute("aria-busy");
    rest("Cancelled.");
    announcer.textContent = "Cancelled";
    submit.focus();
  }

  function describe() {
    const job = { words: [section.id], ...forms.read(form) };
    const device = document.getElementById("device").value;
    if (device) job.options.push(["device", device]);
    return view.job?.(job, form) ?? job;
  }

  async function run() {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    const job = describe();
    const progress = progressPanel(cancel);
    result.querySelector(".working")?.remove();
    result.prepend(progress.node);
    result.setAttribute("aria-busy", true);
    if (result.getBoundingClientRect().top > innerHeight / 2) result.scrollIntoView(); // on a phone
    try {
      const first = (asked) => send(asked, signal, progress.update);
      const { report, milliseconds } = await (view.ask?.(job, first) ?? first(job));
      const again = (asked, own = signal, onProgress) =>
        send(asked, AbortSignal.any([signal, own]), onProgress);
      const body = view.render(report, { job, send: again });
      show(result, el("div.report", body), receipt(job, report.device ?? "cpu", milliseconds));
      forms.pointOut(form, "");
      announcer.textContent = result.querySelector("h2").textContent;
    } catch (error) {
      if (signal.aborted) return;
      show(result, failure(error));
      forms.pointOut(form, error.message);
    }
    result.removeAttribute("aria-busy");
  }

  const runIfReady = () => form.checkValidity() && run();
  const tryExample = async () => {
    forms.fillWithExample(form, await view.example(form));
    run();
  };

  forms.prepare(form);
  form.append(el("div.actions", submit, button("plain.example", "Try an example", tryExample)));
  form.addEventListener("submit", (event) => (event.preventDefault(), run()));
  form.addEventListener("change", ({ target }) => target.type === "file" && runIfReady());
  form.querySelector(".swap")?.addEventListener("click", () => {
    forms.swapFiles(form);
    runIfReady();
  });
  section.append(result, announcer);
  rest(view.promise);

  return {
    escape: () => result.hasAttribute("aria-busy") && cancel(),
    drop(files, target) {
      if (!forms.takesFiles(form)) return;
      forms.takeDrop(form, view.arrange?.(files) ?? files, target);
      runIfReady();
    },
  };
}
