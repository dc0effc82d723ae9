// The buttons and boxes with which a reader chooses, and the keys and taps that work them.

const DOUBLE_TAP_TIME = 400;
const DOUBLE_TAP_DISTANCE = 32;
const NEXT_DIGIT_TIME = 900;

/** A form with one box and its button. */
function boxView(input, submit, onSubmit, ...before) {
  const form = element("form", { class: "box" }, before, input, submit);
  form.addEventListener("submit", (submitted) => {
    submitted.preventDefault();
    onSubmit(input.value);
  });
  return form;
}

function numberInput(low, high, label) {
  return element("input", {
    type: "number",
    min: low,
    max: high,
    required: true,
    placeholder: `${low}–${high}`,
    "aria-label": label,
    dir: "ltr",
  });
}

function questionView({ kind, text, low, high }, onAnswer) {
  const words = { required: true, autocomplete: "off", autocapitalize: "none", dir: "auto" };
  const input =
    kind === "number"
      ? numberInput(low, high, text)
      : element("input", { ...words, maxlength: LONGEST_ANSWER, "aria-label": text });
  return boxView(input, element("button", { class: "main" }, WORD("answer")), onAnswer);
}

function turnToView(onAnswer) {
  const input = element("input", { id: "section", required: true, autocomplete: "off" });
  const label = element("label", { for: "section" }, WORD("turn_to"));
  return boxView(input, element("button", {}, WORD("go")), onAnswer, label);
}

/**
 * One option: a button, or for a run of numbers a box beside a button that shows their label.
 * `key` is the number that picks it, and `chances` are those of a hint.
 */
function optionView(group, { key, names, chances, onPick }) {
  const [low, high] = [group[0].number, group.at(-1).number];
  const content = (choice) => [
    key && element("span", { class: "key", "aria-hidden": "true" }, String(key)),
    labelView(choice.marked, names),
    !chances && low < high && element("small", { class: "range", dir: "ltr" }, `${low}–${high}`),
    chances && element("small", { class: "chance" }, `${(100 * chances.get(choice)).toFixed(1)}%`),
  ];
  if (group.length === 1) {
    const attributes = { "aria-keyshortcuts": key > 0 && key < 10 && key };
    return element(
      "li",
      {},
      button(content(group[0]), () => onPick(group[0]), attributes),
    );
  }

  const input = numberInput(low, high, WORD("number"));
  const submit = element("button");
  const typed = () => group.find(({ number }) => number === input.valueAsNumber);
  const follow = () => {
    const isWithin = low <= input.valueAsNumber && input.valueAsNumber <= high;
    const why = isWithin ? WORD("not_that_number") : RULES.phrase("answer_a_number", { low, high });
    input.setCustomValidity(typed() ? "" : why);
    if (typed()) submit.replaceChildren(...content(typed()).filter(Boolean));
  };
  input.value = (chances ? likeliest(group, chances) : group[0]).number;
  input.addEventListener("input", follow);
  follow();
  const form = boxView(input, submit, () => onPick(typed()));
  return element("li", { class: "run" }, form);
}

function likeliest(choices, chances) {
  return choices.reduce((best, each) => (chances.get(each) > chances.get(best) ? each : best));
}

/** A card for each block of options that may be taken at any time. */
function anytimeViews(choices, how) {
  return [...new Set(choices.map(({ anytime }) => anytime))].map((title) => {
    const groups = grouped(choices.filter(({ anytime }) => anytime === title));
    const list = element(
      "ol",
      { class: "options" },
      groups.map((group) => optionView(group, how)),
    );
    return element("section", { class: "card anytime" }, element("h2", {}, labelView(title)), list);
  });
}

/** The second half of a double tap or click would land on whatever the first brought up. */
function ignoreDoubleTaps(area) {
  let isTouch = false;
  let last = null;
  addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"), true);

  const guard = (click) => {
    const isNear = last && Math.hypot(click.x - last.x, click.y - last.y) < DOUBLE_TAP_DISTANCE;
    // Touch screens do not all count taps. A key's click has a `detail` of 0.
    const isSecond = click.detail > 1 || (click.detail === 1 && isTouch);
    if (isNear && isSecond && click.timeStamp - last.timeStamp < DOUBLE_TAP_TIME) {
      click.stopPropagation();
      click.preventDefault();
    } else if (click.target.closest(`:is(${area}) button`)) {
      last = click;
    }
  };
  addEventListener("click", guard, true);
}

/** Typing an option's number picks it, once no further digit can follow or none does. */
function listenForNumbers(list) {
  let digits = "";
  let timer = 0;
  const pick = (option) => {
    digits = "";
    if (!option?.isConnected) return;
    const input = option.querySelector("input");
    if (input) input.select();
    else option.querySelector("button").click();
  };

  addEventListener("keydown", (pressed) => {
    const isBusy = !list.offsetParent || document.querySelector("dialog[open]");
    const isTyping = pressed.target.closest?.("input, select");
    const hasModifier = pressed.ctrlKey || pressed.altKey || pressed.metaKey;
    if (isBusy || isTyping || hasModifier || pressed.repeat) return;
    const isDigit = /^[0-9]$/.test(pressed.key);
    if (!isDigit && !(digits && pressed.key === "Enter")) return;

    pressed.preventDefault();
    clearTimeout(timer);
    if (isDigit) digits += pressed.key;
    const option = list.children[digits - 1];
    if (isDigit && option && digits * 10 <= list.children.length) {
      timer = setTimeout(() => pick(option), NEXT_DIGIT_TIME);
    } else {
      pick(option);
    }
  });
}
