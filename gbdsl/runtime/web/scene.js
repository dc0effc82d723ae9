// The state of a game, and all that compiled stages and rules can do to it.

const MOST_DICE_SHOWN = 20;

/** Leaves any rules for a stage, or for the end of the game. */
class Jump {
  constructor(stage) {
    this.stage = stage;
  }
}

/** Compiled code knows this as `g`. A place is written `FILE:LINE`. */
class Scene {
  constructor(rules, settings, names, seed) {
    this.rules = rules;
    this.phrase = rules.phrase;
    this.settings = settings;
    this.options = settings.options;
    this.players = rules.players(this);
    this.names = [this.phrase("nobody"), ...names];
    if (rules.hero && names.length === 0) this.names.push(rules.hero.name);
    for (let seat = this.names.length; seat <= rules.seats; seat++) {
      this.names.push(this.phrase("player", { number: seat }));
    }

    // Each seat's stats by name. Seat 0 holds the shared ones.
    this.seats = Array.from({ length: rules.seats + 1 }, (_, seat) => {
      const own = [...rules.stats].filter(([, stat]) => stat.shared === (seat === 0));
      return Object.fromEntries(own.map(([name]) => [name, 0]));
    });
    this.shared = this.you = this.seats[0];
    this.turn = 0;
    this.visited = new Set();
    this.first = true;
    this.ending = null;
    this.winners = [];

    this.generator = new SplitMix64(seed);
    this.rollDie = (sides) => this.generator.roll(sides);
    this.steps = 0;
    this.lines = [];
    this.terms = [];
    // The calls that lead to the open choice, which the strong computer reads.
    this.frames = [];
    // The index that each seat picked at the last secret choice.
    this.revealed = new Map();
    this.closeChoice();
  }

  // Values

  activate(seat) {
    this.turn = this.shared[this.rules.turn] = seat;
    this.you = this.seats[seat];
  }

  seen(stage) {
    return this.visited.has(stage);
  }

  preset(name, seat) {
    const { presets } = this.settings;
    return presets.get(`p${seat}.${name}`) ?? presets.get(name) ?? 0;
  }

  given(name, seat) {
    const { presets } = this.settings;
    return presets.has(`p${seat}.${name}`) || presets.has(name);
  }

  checked(value, place) {
    if (Math.abs(value) > LARGEST) this.fail("overflow", place);
    return value;
  }

  divide(value, by, place) {
    if (by === 0) this.fail("division-by-zero", place);
    return Math.floor(value / by);
  }

  change(seat, name, value) {
    const before = this.seats[seat][name];
    // No stage is visited while the game is being set up.
    if (value === before && this.visited.size) return;
    this.seats[seat][name] = value;

    const row = this.rules.sheet.get(name);
    let key = "became";
    if (this.visited.size === 0) {
      key = "starts";
    } else if (row.kind === "number") {
      key = "changed";
    } else if (row.style === "item" || row.style === "codeword") {
      key = `${row.style}_${value ? "gained" : "lost"}`;
    }
    const text = this.phrase(seat && this.players > 1 ? `${key}_named` : key, {
      name: this.names[seat],
      label: row.label,
      change: signed(BigInt(value) - BigInt(before)),
      value: this.show(row.kind, value),
    });
    this.lines.push(["change", text, null]);
  }

  // Text

  say(text, kind = "prose", picture = null) {
    if (picture || /[^ ]/.test(text)) this.lines.push([kind, text, picture]);
  }

  join(...parts) {
    return parts.join("");
  }

  /** One of the texts, the same on a replay. The game's own dice do not move. */
  vary(site, ...texts) {
    const generator = this.generator.branch(-2 - site - this.lines.length * 2 ** 20);
    return texts[generator.roll(texts.length) - 1];
  }

  show(kind, value) {
    if (kind === "player") return this.names[value];
    if (kind === "named") return this.rules.valueLabels[value];
    if (kind === "truth") return this.phrase(value ? "yes" : "no");
    return writeValue(kind, [], value);
  }

  // Dice

  roll(count, notation, sign = "") {
    const die = this.#die(notation);
    const shown = throwDice(die, count, this.rollDie);
    const result = readDice(die, shown);
    if (shown.length === 0) return result;

    const dice = this.#named(die, count, notation);
    const plain = shown.length === 1 && shown[0] === result;
    const faces = plain || shown.length > MOST_DICE_SHOWN ? "" : ` (${shown.join(", ")})`;
    const alone = `${dice}: ${result}${faces}`;
    const text = ` ${sign} ${plain ? `${dice} ${result}` : alone}`;
    if (sign) this.terms.push({ text, alone, result });
    else this.#rolled(alone);
    return result;
  }

  #die(notation) {
    return this.rules.dice.get(notation) ?? plainDie(notation);
  }

  #named(die, count, notation) {
    const dice = this.#written(count === 1 && notation !== "dF" ? "" : count, notation);
    if (die.success !== null || (die.keep === null && !die.drop)) return dice;
    const keep = die.keep ?? keptDice(die, count);
    const key = (die.keepLowest ? "lowest" : "highest") + (keep === 1 ? "" : "_few");
    return this.phrase(key, { dice: dice.replace(/[kd][hl]?[0-9]*$/, ""), keep });
  }

  /** With the language's letter for a die: 2W6 in German. */
  #written(count, notation) {
    return `${count}${this.phrase("die")}${notation.slice(1)}`;
  }

  /** A roll that the transcript does not show. */
  draw(count, notation) {
    const die = this.#die(notation);
    return readDice(die, throwDice(die, count, this.rollDie));
  }

  pool(count, notation, wanted) {
    const shown = throwDice(this.#die(notation), count, this.rollDie);
    shown.sort((a, b) => b - a);
    if (shown.length) {
      const faces = shown.slice(0, Math.max(wanted, MOST_DICE_SHOWN)).join(", ");
      this.#rolled(`${this.#written(count, notation)}: ${faces}`);
    }
    return Array.from({ length: wanted }, (_, place) => shown[place] ?? 0);
  }

  chance(hits, outOf) {
    const [most, sides] = chanceDie(hits, outOf);
    const result = this.rollDie(sides);
    const key = result <= most ? "chance_hit" : "chance_missed";
    this.#rolled(this.phrase(key, { die: this.#written("", `d${sides}`), result, most }));
    return Number(result <= most);
  }

  term(label, value) {
    const unnamed = ` ${value < 0 ? "-" : "+"} ${Math.abs(value)}`;
    if (value) this.terms.push({ text: label ? `, ${label} ${signed(value)}` : unnamed });
  }

  total(value, roller = "") {
    if (this.terms.length === 1 && this.terms[0].result === value)
      this.#rolled(this.terms.pop().alone, roller);
    else if (this.terms.length) this.#rolled(`${this.#takeTerms()} = ${value}`, roller);
  }

  #takeTerms() {
    const texts = this.terms.splice(0).map(({ text }) => text);
    return texts.join("").replace(/^[,+ ]+/, "");
  }

  #rolled(dice, roller = "") {
    const key = roller || (this.turn && this.players > 1) ? "rolled_named" : "rolled";
    const name = roller || this.names[this.turn];
    this.lines.push(["roll", this.phrase(key, { name, dice }), null]);
  }

  // Choices

  closeChoice() {
    this.offers = [];
    this.question = null;
    // At a secret choice: each seat's offers and frame, and the picks that are in.
    this.secretOffers = new Map();
    this.secretFrames = new Map();
    this.picks = new Map();
  }

  offer(index, marked, move = null, target = 0, attributes = {}) {
    const command =
      move && (target && this.players > 2 ? `!${move} @${this.names[target]}` : `!${move}`);
    const usual = { anytime: "", number: null, run: null, answers: [] };
    this.offers.push({ label: unmarked(marked), marked, command, index, ...usual, ...attributes });
  }

  each_step(count, action) {
    for (let step = 0; step < count; step++) action(step);
  }

  numbers(low, high) {
    for (let number = low; number <= high; number++) {
      this.offer(number - low, String(number), null, 0, { number, run: 0 });
    }
  }

  /** Make a question of the offers so far. */
  ask(kind, text) {
    this.say(text, "question");
    const [first, last] = [this.offers[0], this.offers.at(-1)];
    if (kind === "riddle") last.label = last.marked = this.phrase("no_answer");
    this.question = { text: unmarked(text), kind, low: first?.number, high: last?.number };
  }

  /** The offers that follow are this seat's part in a secret choice. */
  secretly(seat, frame = -1, values = []) {
    this.offers = [];
    this.secretOffers.set(seat, this.offers);
    this.secretFrames.set(seat, [frame, values]);
  }

  picked(seat) {
    return this.revealed.get(seat);
  }

  aimed(label, target) {
    return this.phrase("aimed", { label, name: this.names[target] });
  }

  // Going on and stopping

  push(frame, values) {
    this.frames.push([frame, values]);
  }

  pop() {
    this.frames.pop();
  }

  step(place) {
    if (++this.steps > STEP_LIMIT) this.fail("step-limit", place);
  }

  jump(stage) {
    throw new Jump(stage);
  }

  end(ending, winner) {
    this.ending = ending;
    let key = "end";
    let mates = [];
    if (winner) {
      const teams = this.rules.teams(this).slice(0, this.players);
      mates = teams.flatMap((team, place) => (team === teams[winner - 1] ? [place + 1] : []));
      this.winners = [winner, ...mates.filter((seat) => seat !== winner)];
      key = this.players === 1 ? "end_won" : mates.length > 1 ? "end_team" : "end_won_named";
    }
    const name = mates.map((seat) => this.names[seat]).join(this.phrase("and"));
    this.say(this.phrase(key, { name }), "ending");
    throw new Jump(null);
  }

  fail(code, place, value = "") {
    if (this.terms.length) this.#rolled(this.#takeTerms());
    const [, file, line] = /^(.*):([0-9]+)$/s.exec(place);
    const message = this.phrase(`error_${code.replaceAll("-", "_")}`, { value });
    throw new PlayError(code, file, Number(line), message);
  }
}
