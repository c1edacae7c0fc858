// Sends a job. One is {words, operands, options}: the command's words, and [name, value] pairs. An
// operand's value may be a File, and a flag's is true.

import { parseExactly } from "./numbers.js";

const MILLISECONDS_BETWEEN_POLLS = 250;

export const isUpload = ([, value]) => value instanceof File;

export function urlOf({ words, operands, options }) {
  const query = [...operands.filter((pair) => !isUpload(pair)), ...options].map(([name, value]) =>
    value === true ? name : `${name}=${encodeURIComponent(value)}`,
  );
  const path = `api/${words.join("/")}${query.length ? "?" : ""}${query.join("&")}`;
  return new URL(path, document.baseURI).href;
}

// ---- The token ----

export const token = () => sessionStorage.getItem("token");

const authorization = () => (token() ? { Authorization: `Bearer ${token()}` } : {});

let asking = null; // the requests that are refused meanwhile wait for the same answer

/** Resolves once there is a new token to try. */
function askForToken() {
  const dialog = document.getElementById("token");
  const form = dialog.querySelector("form");
  dialog.querySelector("[role=alert]").textContent = token() ? "That token is wrong." : "";
  dialog.showModal();
  // Handlers, unlike listeners, do not pile up if the dialog is dismissed and shown again.
  return new Promise((resolve, reject) => {
    dialog.onclose = () => dialog.open || reject(new Error("This server needs its token."));
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", form.elements.token.value.trim());
      form.reset();
      dialog.close();
      resolve();
    };
  });
}

// ---- Requests ----

function bodyOf(job) {
  const body = new FormData();
  const uploads = job.operands.filter(isUpload);
  for (const [name, file] of uploads) body.append(name, file);
  return uploads.length ? body : null;
}

async function poll(tag, request, report) {
  const isOver = () => [XMLHttpRequest.UNSENT, XMLHttpRequest.DONE].includes(request.readyState);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_POLLS));
    if (isOver()) return;
    const answer = await fetch(`api/jobs/${tag}`, { headers: authorization() }).catch(() => null);
    const progress = answer?.ok && (await answer.json());
    if (progress && !isOver()) report(progress);
  }
}

// fetch cannot say how much of an upload has gone.
function exchange(job, signal, report) {
  const request = new XMLHttpRequest();
  const tag = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const body = bodyOf(job);
  request.open(body ? "POST" : "GET", urlOf(job));
  for (const header of Object.entries({ ...authorization(), "Anyn-Job": tag }))
    request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) =>
    report({ state: "uploading", done: loaded / total });
  request.upload.onload = () => poll(tag, request, report);
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onload = () => resolve(request);
    request.onabort = () => reject(signal.reason);
    request.onerror = () =>
      reject(
        new Error("The server did not answer. It may have stopped, or a file may have changed."),
      );
    request.send(body);
    if (!body) poll(tag, request, report);
  });
}

/** Gives {report, milliseconds}, or throws the server's message. Aborting cancels the job. */
export async function send(job, signal, onProgress = () => {}) {
  signal?.throwIfAborted();
  const request = await exchange(job, signal, onProgress);
  if (request.status === 401) {
    await (asking ??= askForToken().finally(() => (asking = null)));
    return send(job, signal, onProgress);
  }
  const isJson = request.getResponseHeader("Content-Type") === "application/json";
  const report = isJson ? parseExactly(request.responseText) : {};
  if (request.status !== 200) throw new Error(report.error ?? `HTTP status ${request.status}`);
  const milliseconds = Number(/dur=([\d.]+)/.exec(request.getResponseHeader("Server-Timing"))?.[1]);
  return { report, milliseconds };
}
