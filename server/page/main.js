import { send } from "./api.js";
import { el } from "./dom.js";
import { counted } from "./numbers.js";
import { mount } from "./view.js";
import compare from "./views/compare.js";
import find from "./views/find.js";
import plan from "./views/plan.js";
import primes from "./views/primes.js";
import stats from "./views/stats.js";

const views = new Map(
  Object.entries({ stats, compare, find, primes, plan }).map(([id, view]) => [
    id,
    mount(document.getElementById(id), view),
  ]),
);

const current = () => (views.has(location.hash.slice(1)) ? location.hash.slice(1) : "stats");

function navigate() {
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.hash === `#${current()}`;
    document.querySelector(link.hash).hidden = !isCurrent;
    link.setAttribute("aria-current", isCurrent && "page");
    if (isCurrent) document.title = `${link.textContent} · anyn`;
  }
  scrollTo(0, 0);
}

async function listDevices() {
  const { report } = await send({
    words: ["devices"],
    operands: [],
    options: [["device", "auto"]],
  });
  const option = (value, label) => el("option", { value }, label);
  document
    .getElementById("device")
    .append(
      option("cpu", `CPU, ${counted(report.cpu.threads, "thread")}`),
      ...report.gpus.map((gpu) => option(gpu.device, `${gpu.name} (${gpu.device})`)),
    );
}

// The first job will show why the server does not answer, and may get the token that was lacking.
function offerDevices() {
  const select = document.getElementById("device");
  listDevices().catch(() => select.addEventListener("focus", offerDevices, { once: true }));
}

// A file may land anywhere. Left to itself, the browser would leave the page to open it.
function watchForDrops() {
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  const mark = (isDragging) => document.body.classList.toggle("dragging", isDragging);
  addEventListener(
    "dragover",
    (event) => carriesFiles(event) && (event.preventDefault(), mark(true)),
  );
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  addEventListener("drop", (event) => {
    mark(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    views.get(current()).drop([...event.dataTransfer.files], event.target);
  });
}

addEventListener("hashchange", () => {
  navigate();
  document.querySelector(`#${current()} h1`).focus({ preventScroll: true });
});
addEventListener("keydown", ({ key }) => key === "Escape" && views.get(current()).escape());
navigate();
watchForDrops();
offerDevices();
