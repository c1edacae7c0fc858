import { button, el } from "../dom.js";
import { counted, figure } from "../numbers.js";
import { fitted, pill, table, verdict } from "../parts.js";
import { failure } from "../view.js";

const PAGE_WIDTH = 5000n; // of a list, in numbers: from 110 to 670 primes

const EXAMPLES = {
  count: { hi: "1e12" },
  nth: { rank: "1e9" },
  list: { lo: "2^64-2000", hi: "2^64-1" },
  test: { n: "4033 2^31-1 2^32+1 2^61-1 1e18+9 2^64-59" },
};

const withOperands = (job, word, operands) => ({ ...job, words: ["primes", word], operands });

// ---- Listing, a page at a time, since a range may hold more than a browser can ----

/** The server alone knows how numbers are written, and a test gives them back evaluated. */
async function rangeOf(job, send) {
  const { lo = "0", hi } = Object.fromEntries(job.operands);
  const { report } = await send(
    withOperands(job, "test", [
      ["n", lo],
      ["n", hi],
    ]),
  );
  return report.numbers.map(BigInt);
}

async function listPage(job, [lo, hi], send) {
  const end = hi - lo < PAGE_WIDTH ? hi : lo + PAGE_WIDTH - 1n;
  const { report, milliseconds } = await send(
    withOperands(job, "list", [
      ["lo", lo],
      ["hi", end],
    ]),
  );
  return { report: { ...report, lo, end, hi }, milliseconds };
}

function list(first, { job, send }) {
  const heading = verdict("plain");
  const primes = el("ol.primes", {
    tabindex: 0,
    style: { "column-width": `${figure(first.hi).length}ch` },
  });
  let shown;
  const more = button("plain", "Show more", async () => {
    more.disabled = true;
    await listPage(job, [shown.end + 1n, shown.hi], send).then(
      ({ report }) => add(report),
      (error) => more.replaceWith(failure(error)),
    );
    more.disabled = false;
  });
  function add(page) {
    shown = page;
    primes.append(...page.primes.map((prime) => el("li", figure(prime))));
    more.hidden = page.end === page.hi;
    heading.firstChild.textContent = counted(primes.children.length, "prime");
    heading.lastChild.textContent = `from ${figure(first.lo)} to ${figure(page.end)}${more.hidden ? "" : ", so far"}`;
  }
  add(first);
  return [heading, primes, more];
}

// ---- The others ----

function answer(number, ...words) {
  return el("div.answer", fitted("h2", figure(number)), el("p", words));
}

function count(report, { job }) {
  const { lo = "0", hi } = Object.fromEntries(job.operands);
  return answer(
    report.count,
    report.count === "1" ? "prime" : "primes",
    " from ",
    el("code", lo),
    " to ",
    el("code", hi),
  );
}

function nth(report) {
  return answer(report.prime, `is prime number ${figure(report.count)}`);
}

function test(report, { job }) {
  const rows = report.numbers.map((number, i) => [
    job.operands[i][1],
    number,
    report.is_prime[i] === "1",
  ]);
  const columns = [
    ["Verdict", ([, , isPrime]) => (isPrime ? pill("good", "prime") : pill("plain", "not prime"))],
    ["As typed", ([typed]) => typed],
    ["#Number", ([, number]) => figure(number)],
  ];
  const title =
    rows.length === 1
      ? rows[0][2]
        ? "Prime"
        : "Not prime"
      : `${figure(report.count)} of ${figure(rows.length)} prime`;
  return [verdict("plain", title, "With no chance of error."), table(columns, rows)];
}

export default {
  verb: "Run",
  promise: "The answer will appear here. A long job shows its progress, and can be cancelled.",
  example: ({ elements: { job } }) => ({ job: job.value, ...EXAMPLES[job.value] }),
  job(job, form) {
    const word = form.elements.job.value;
    return withOperands(job, word, word === "nth" ? [["n", job.operands[0][1]]] : job.operands);
  },
  ask: async (job, send) =>
    job.words[1] === "list" ? listPage(job, await rangeOf(job, send), send) : send(job),
  render: (report, context) => ({ count, list, test, nth })[context.job.words[1]](report, context),
};
