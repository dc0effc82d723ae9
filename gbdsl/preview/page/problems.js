// The list of problems, and the errors that lie over the last version that worked.

import { byId, counted, element, withCode } from "./dom.js";

const MOST_PROBLEMS = 200;
const MOST_ERRORS = 3;

function card(problem) {
  const [before, marked, after] = problem.quote;
  const place = ` · ${problem.code} · ${problem.file}, line ${problem.line}`;
  const made = element(
    "article",
    problem.severity,
    element("p", "place", element("b", "", problem.severity), place),
    element("p", "message", ...withCode(problem.message)),
  );
  if (before || marked || after) {
    made.append(element("pre", "", before, element("mark", "", marked), after));
  }
  for (const other of problem.related ?? []) {
    made.append(element("p", "place", `${other.file}, line ${other.line}: `, ...withCode(other.message)));
  }
  if (problem.hint) made.append(element("p", "", ...withCode(problem.hint)));
  if (problem.witness) {
    const steps = problem.witness.map((step) => element("li", "", step));
    made.append(element("details", "", element("summary", "", "How it happens"), element("ol", "", ...steps)));
  }
  return made;
}

function cards(problems, most) {
  const shown = problems.slice(0, most).map(card);
  const rest = problems.length - most;
  return rest > 0 ? [...shown, element("p", "", `And ${rest} more.`)] : shown;
}

function verdict({ broken, exploring, problems }) {
  if (broken) return "The game cannot be built until its errors are mended.";
  if (exploring) return "Exploring the game for traps and for what no one can reach…";
  return problems.length ? `${counted(problems.length, "problem")}.` : "No problems found.";
}

export function showProblems(state) {
  const { problems } = state;
  byId("count").textContent = problems.length || "";
  byId("count").className = problems[0]?.severity ?? "";
  byId("verdict").textContent = verdict(state);
  byId("problems").replaceChildren(...cards(problems, MOST_PROBLEMS));

  byId("broken-note").textContent = state.play
    ? "Behind this is the last version that worked. Mend the file and save it to go on."
    : "Mend the file and save it, and the game will appear here.";
  const errors = problems.filter((problem) => problem.stops);
  byId("errors").replaceChildren(...cards(errors, MOST_ERRORS));
}
