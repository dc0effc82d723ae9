// The form that starts a new game at any stage, with the items and values that the author picks.

import { byId, element, memory, stageName } from "./dom.js";

const AS_USUAL = "as usual";
const GROUPS = {
  Items: ["item"],
  "Codewords and flags": ["codeword", "flag"],
  Stats: ["stat", "bar", "role"],
};
const TRUTHS = { true: "yes", false: "no" };

const dialog = byId("play-from");
const controls = () => [...byId("givens").querySelectorAll("[name]")];

function markGivens() {
  for (const control of controls()) control.classList.toggle("given", control.value !== "");
}

function field({ name, label, kind, values }, givens) {
  const control = element(values.length ? "select" : "input", "");
  if (values.length) {
    const shown = (value) => (kind === "truth" ? TRUTHS[value] : value);
    control.append(new Option(AS_USUAL, ""), ...values.map((each) => new Option(shown(each), each)));
  } else {
    control.placeholder = AS_USUAL;
    control.type = kind === "number" ? "number" : "text";
  }
  control.name = name;
  if (!values.length || values.includes(givens[name])) control.value = givens[name] ?? "";
  return element("label", "field", element("span", "", label), control);
}

/** `play` is called with the stage's key and the values, unless the author cancels. */
export function askWhereToPlay(state, stage, play) {
  const last = memory.get("play-from", { stage: state.start, givens: {} });
  byId("stages").replaceChildren(...state.stages.map((each) => new Option(stageName(each), each.key)));
  byId("stages").value = stage ?? last.stage;
  byId("stages").value ||= state.start;

  const groups = Object.entries(GROUPS).flatMap(([heading, words]) => {
    const entries = state.sheet.filter((entry) => words.includes(entry.word));
    const fields = entries.map((entry) => field(entry, last.givens));
    return fields.length ? [element("fieldset", "", element("legend", "", heading), ...fields)] : [];
  });
  byId("givens").replaceChildren(...groups);
  byId("forget-givens").hidden = groups.length === 0;
  markGivens();

  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "play") return;
    const filled = controls().filter((control) => control.value !== "");
    const givens = Object.fromEntries(filled.map((control) => [control.name, control.value]));
    memory.set("play-from", { stage: byId("stages").value, givens });
    play(byId("stages").value, givens);
  };
  dialog.showModal();
}

byId("givens").oninput = markGivens;
byId("forget-givens").onclick = () => {
  for (const control of controls()) control.value = "";
  markGivens();
};
