// The console of `odyssey serve`.
"use strict";

const PATIENCE_MS = 30000;
const answer = document.getElementById("answer");
const verdict = document.getElementById("verdict");
const controls = document.querySelector("fieldset");

// Requests go one at a time, each with what the box holds by then, so an older text never overtakes a newer one.
let lastRequest = Promise.resolve();
function post(action) {
  const reply = lastRequest.then(async () => {
    const body = new URLSearchParams({ answer: answer.value });
    const response = await fetch(`/console/${action}`, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) throw new Error(response.statusText);
    return response.json();
  });
  lastRequest = reply.catch(() => {});
  return reply;
}

// The server keeps the text, so that it is graded even if the task is ended from the terminal.
let textIsQueued = false;
answer.addEventListener("input", () => {
  if (textIsQueued) return;
  textIsQueued = true;
  lastRequest.then(() => (textIsQueued = false));
  post("type");
});

function describe(action, { solved, over, problem }) {
  if (problem) return problem;
  if (!over) return "Not solved.";
  if (action === "stop") return `${solved ? "Solved: the work was already right." : "Given up."} You can close this tab.`;
  return `${solved ? "Solved." : "Not solved."} You can close this tab.`;
}

async function press(action) {
  controls.disabled = true;
  verdict.textContent = "Checking...";
  const noReply = { over: false, problem: "The server did not answer. Try again, or see whether the terminal says that the task has ended." };
  const reply = await post(action).catch(() => noReply);
  verdict.textContent = describe(action, reply);
  verdict.className = reply.solved ? "notice" : "problems";
  controls.disabled = document.querySelector("iframe").inert = reply.over;
}

document.getElementById("validate").addEventListener("click", () => press("validate"));
document.getElementById("refuse").addEventListener("click", () => confirm("Report it as infeasible? That ends it.") && press("refuse"));
document.getElementById("stop").addEventListener("click", () => confirm("Give up? The task is graded as it stands.") && press("stop"));
