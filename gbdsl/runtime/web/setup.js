// The form before play: who plays, the options, and starting values.

function labelled(label, control) {
  return element("label", { class: "field" }, element("span", {}, labelView(label)), control);
}

/** An option shows its value. A starting value is blank, which leaves it to the game. */
function settingControl(setting, key) {
  const isOption = setting.scope === "option";
  const written = (number) => writeValue(setting.kind, RULES.values, number);
  const attributes = {
    "data-setting": key,
    "data-usual": isOption ? written(setting.default) : "",
  };

  if (setting.kind === "number" || setting.kind === "percent") {
    const bound = (number) => setting.kind === "number" && Math.abs(number) < LARGEST && number;
    return element("input", {
      ...attributes,
      type: setting.kind === "number" ? "number" : "text",
      min: bound(setting.low),
      max: bound(setting.high),
      value: isOption && written(setting.default),
      placeholder: isOption ? written(setting.default) : WORD("as_usual"),
    });
  }

  const shown = (number) => {
    if (setting.kind === "truth") return RULES.phrase(number ? "yes" : "no");
    return setting.kind === "named" ? unmarked(RULES.valueLabels[number]) : written(number);
  };
  const options = (setting.kind === "truth" ? [0, 1] : setting.values).map((number) => {
    const selected = isOption && number === setting.default;
    return element("option", { value: written(number), selected }, shown(number));
  });
  const blank = !isOption && element("option", { value: "" }, WORD("as_usual"));
  return element("select", attributes, blank, options);
}

function settingFields(scope, seat = 0) {
  const offered = [...RULES.settings.values()].filter((setting) => {
    const style = RULES.sheet.get(setting.name)?.style;
    return setting.scope === scope && (scope === "option" || style === "stat" || style === "bar");
  });
  return offered.map((setting) => {
    const label = setting.label || setting.name.replaceAll("_", " ");
    const control = settingControl(setting, seat ? `p${seat}.${setting.name}` : setting.name);
    return labelled(label.charAt(0).toUpperCase() + label.slice(1), control);
  });
}

/** A percentage is a chance, unless the author's own value or bounds show that it may be more. */
function checkedChance(key, written) {
  const setting = RULES.settings.get(key.replace(/^p[1-8]\./, ""));
  const isChance = (number) => number >= 0 && number <= 100 * 10 ** PERCENT_PLACES;
  const number = readValue(setting, RULES.values, written);
  if (setting.high === LARGEST && isChance(setting.default) && !isChance(number ?? 0)) {
    const name = setting.label || setting.name.replaceAll("_", " ");
    throw new Refusal(WORD("bad_chance", { name, value: written }));
  }
  return written;
}

class SetupForm {
  /** `onContinue` is given a finished save of the book before this one. */
  constructor(form, onContinue) {
    this.form = form;
    if (RULES.prequel) this.#addPrequel(onContinue);
    const options = form.querySelector("#options");
    options.append(...settingFields("option"));
    options.hidden = !options.querySelector(".field");
    form.querySelector("#seats").hidden = RULES.seats === 1 && !RULES.hero?.question;
    if (RULES.hero)
      form.querySelector("#seats legend").replaceChildren(labelView(RULES.hero.question));
    form.querySelector("#other-values").prepend(...settingFields("shared"));

    for (let seat = 1; seat <= RULES.seats; seat++) this.#addSeat(seat);
    form.addEventListener("input", () => this.#showSeats());
    this.#showSeats();
  }

  /** Whether there is anything to decide before a first game. */
  get hasQuestions() {
    return ["#seats", "#options", "#prequel"].some((part) => !this.form.querySelector(part).hidden);
  }

  /** What `Game.start` takes, and the computer's seats. Throws a `Refusal`. */
  read(seed = this.form.querySelector("#seed").value.trim()) {
    if (!/^(-?[0-9]+)?$/.test(seed)) throw new Refusal(WORD("bad_seed"));
    const controls = (selector) => [...this.form.querySelectorAll(`${selector}:enabled`)];
    const names = controls("[data-name]");
    const isNamed = names.some((input) => input.value.trim());
    const computers = controls("[data-computer]:checked").map((box) => [
      `p${box.dataset.computer}`,
      box.closest(".seat").querySelector("select").value,
    ]);
    return {
      seed: seed || null,
      options: this.#settings(controls("[data-setting]")),
      names: isNamed ? names.map((input) => input.value.trim() || input.placeholder) : [],
      computers: Object.fromEntries(computers),
    };
  }

  /** Offer the same players and settings for the next game. */
  fill({ game, asked }) {
    for (const control of this.form.querySelectorAll("[data-setting]")) {
      const { setting, usual } = control.dataset;
      control.value = Object.hasOwn(asked, setting) ? asked[setting] : usual;
    }
    this.form.querySelectorAll(".seat").forEach((row, place) => {
      const [name, box, level] = row.querySelectorAll("input, select");
      const given = game.opening.names[place] ?? "";
      const played = game.computers[`p${place + 1}`];
      name.value = given === name.placeholder ? "" : given;
      box.checked = Boolean(played);
      if (played && RULES.skill) level.value = played;
    });
    this.#showSeats();
  }

  /** Those that the reader has changed. */
  #settings(controls) {
    const given = controls
      .filter(({ value, dataset }) => value.trim() && value !== dataset.usual)
      .map(({ value, type, dataset }) => {
        const written = value.replace(",", ".");
        if (type !== "text") return [dataset.setting, written];
        return [dataset.setting, checkedChance(dataset.setting, written.replace(/%?\s*$/, "%"))];
      });
    return Object.fromEntries(given);
  }

  #addPrequel(onContinue) {
    const finished = allRecords().filter(({ save }) => {
      try {
        return handedOn(RULES, readSave(RULES, save));
      } catch (fault) {
        if (fault instanceof Refusal) return false;
        throw fault;
      }
    });
    const kept = finished
      .sort((a, b) => b.time - a.time)
      .map((record) => button(describeKept(record), () => onContinue(record.save)));

    const part = this.form.querySelector("#prequel");
    const told = phraseView(WORD("continues", { game: RULES.prequel.title }));
    const fromFile = button(WORD("load_finished"), () => byId("file").click());
    part.append(element("p", {}, told), ...kept, fromFile);
    part.hidden = false;
  }

  #addSeat(seat) {
    const usual = RULES.hero?.name ?? RULES.phrase("player", { number: seat });
    const name = element("input", {
      "data-name": true,
      "aria-label": RULES.hero?.question || WORD("name_of", { player: usual }),
      placeholder: usual,
      maxlength: LONGEST_NAME,
      autocomplete: "off",
      dir: "auto",
    });
    const box = element("input", { type: "checkbox", "data-computer": seat });
    const hidden = RULES.seats === 1;
    const computer = element("label", { class: "check", hidden }, box, WORD("computer"));
    const levels = levelOptions(RULES.skill ? "strong" : "easy");
    const level = element("select", { "aria-label": WORD("level"), hidden: true }, levels);
    const attributes = { class: "seat", "data-seat": seat, "aria-label": usual };
    this.form
      .querySelector("#seats")
      .append(element("fieldset", attributes, name, computer, level));

    const fields = settingFields("player", seat);
    if (fields.length === 0) return;
    const legend = element("legend", {}, RULES.seats > 1 ? usual : WORD("starting_values"));
    this.form
      .querySelector("#other-values")
      .before(element("fieldset", { "data-seat": seat }, legend, fields));
  }

  /** An option may set the number of players. */
  #showSeats() {
    for (const row of this.form.querySelectorAll(".seat")) {
      row.querySelector("select").hidden = !row.querySelector("[data-computer]").checked;
    }

    let players;
    try {
      const given = this.#settings([...this.form.querySelectorAll("#options [data-setting]")]);
      players = RULES.players(new Scene(RULES, readSettings(RULES, given), [], 0n));
    } catch (fault) {
      // The option is only half typed.
      if (fault instanceof Refusal) return;
      throw fault;
    }
    for (const group of this.form.querySelectorAll("[data-seat]")) {
      group.hidden = group.disabled = Number(group.dataset.seat) > players;
    }
  }
}
