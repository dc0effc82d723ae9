// Runs the stages, and keeps what it takes to go back to any choice: the state at each stage's
// entry, and the inputs since.

/** The inputs to be repeated do not fit the rules. */
class Misfit extends Error {}

class Play extends Scene {
  #dice;
  #running;
  #repeating = false;
  #oldFaces = [];

  /** `opening` has the seed, the options, the names and the first stage. */
  constructor(rules, opening, dice) {
    super(rules, readSettings(rules, opening.options), opening.names, opening.seed);
    this.#checkSeats(opening.names);
    // All that is open to each seat that has yet to choose, in seat order.
    this.menus = new Map();
    this.error = null;
    // How many lines were said before the last choice, and how many choices there have been.
    this.read = 0;
    this.chosen = 0;
    this.entry = this.#entry(rules.start);
    this.history = [];

    this.#dice = dice;
    if (dice) this.rollDie = (sides) => this.#rollGiven(sides);
  }

  /** The first seat that has yet to choose, or 0 when play has stopped. */
  get chooser() {
    return this.menus.keys().next().value ?? 0;
  }

  framesOf(seat) {
    const own = this.secretFrames.get(seat);
    return own ? [...this.frames, own] : this.frames;
  }

  begin(stage) {
    this.#running = this.#run(stage);
    this.#advance();
  }

  /** `typed` is the answer to a riddle, which the transcript shows in place of a label. */
  pick(choice, seat, typed = "") {
    const { inputs } = this.entry;
    const { index } = choice;
    this.history.push([this.entry, inputs.length]);
    this.chosen++;
    if (this.secretOffers.size) {
      inputs.push({ index, seat });
      this.#pickSecretly(choice, seat);
      return;
    }

    inputs.push(typed ? { index, seat, typed } : index);
    this.read = this.lines.push(["choice", this.chose(seat, typed || choice.label), null]);
    this.#advance(index);
  }

  #pickSecretly(choice, seat) {
    this.picks.set(seat, choice);
    this.menus.delete(seat);
    if (this.menus.size) return;

    this.read = this.lines.length;
    this.revealed = new Map();
    for (const each of this.secretOffers.keys()) {
      const { index, label } = this.picks.get(each);
      this.revealed.set(each, index);
      this.lines.push(["choice", this.chose(each, label), null]);
    }
    this.#advance();
  }

  /** The line by which the transcript shows a choice. */
  chose(seat, label) {
    const key = this.players > 1 ? "chose_named" : "chose";
    return this.phrase(key, { name: this.names[seat], label });
  }

  remark(kind, text) {
    const line = [kind, text, null];
    this.entry.inputs.push(line);
    this.lines.push(line);
  }

  undo() {
    const [entry, inputs] = this.history.at(-1);
    this.repeat(entry, entry.inputs.slice(0, inputs), entry.faces);
  }

  /** Go back to a stage's entry, and give it these inputs again. */
  repeat(entry, inputs, faces) {
    this.#restore(entry);
    this.#oldFaces = [...faces].reverse();
    if (faces.length) this.rollDie = (sides) => this.#rollGiven(sides);
    this.#repeating = true;
    try {
      this.begin(entry.stage);
      for (const given of inputs) {
        if (Array.isArray(given)) this.remark(given[0], given[1]);
        else this.#pickAgain(isRecord(given) ? given : { index: given, seat: this.chooser });
      }
    } finally {
      this.#repeating = false;
      this.#oldFaces = [];
    }
  }

  #pickAgain({ index, seat, typed }) {
    const choice = this.menus.get(seat)?.find((each) => each.index === index);
    if (!choice) throw new Misfit();
    this.pick(choice, seat, typed);
  }

  #checkSeats(names) {
    const seats = [...this.settings.presets.keys()].map((key) => /^p([1-8])\./.exec(key)?.[1] ?? 0);
    if (Math.max(names.length, ...seats) > this.players) {
      throw new Refusal(this.phrase("too_many_names", { players: this.players }));
    }

    // No name may be taken for another's, or for another's seat.
    const playing = this.names.slice(1, this.players + 1);
    const taken = new Map(playing.map((_, place) => [`p${place + 1}`, place]));
    playing.forEach((name, place) => {
      const folded = fold(name);
      if ((taken.get(folded) ?? place) !== place) {
        throw new Refusal(this.phrase("name_taken", { name }));
      }
      taken.set(folded, place);
    });
  }

  #restore(entry) {
    this.seats = entry.seats.map((stats) => ({ ...stats }));
    this.shared = this.seats[0];
    this.activate(this.shared[this.rules.turn]);
    this.generator.state = entry.generator;
    this.visited = new Set([...this.visited].slice(0, entry.visited));
    this.lines.length = entry.lines;
    this.history.length = Math.max(0, this.history.length - (this.chosen - entry.chosen));
    this.read = entry.read;
    this.chosen = entry.chosen;
    this.ending = this.error = null;
    this.winners = [];
  }

  #entry(stage) {
    return {
      stage,
      seats: this.seats.map((stats) => ({ ...stats })),
      generator: this.generator.state,
      visited: this.visited.size,
      lines: this.lines.length,
      read: this.read,
      chosen: this.chosen,
      inputs: [],
      faces: [],
    };
  }

  /** Yields the place of each choice. A stage answers with the name of the next. */
  *#run(stage) {
    while (stage !== null) {
      this.entry = this.#entry(stage);
      this.terms = [];
      this.frames = [];
      this.first = !this.visited.has(stage);
      this.visited.add(stage);

      const { play, place } = this.rules.stages.get(stage);
      this.step(place);
      try {
        const outcome = play(this);
        stage = typeof outcome === "string" ? outcome : yield* outcome;
      } catch (jump) {
        if (!(jump instanceof Jump)) throw jump;
        stage = jump.stage;
      }
    }
  }

  #advance(index) {
    this.steps = 0;
    this.menus = new Map();
    this.closeChoice();
    const { done, value: place } = this.#running.next(index);
    if (done) return;
    const menus = this.secretOffers.size ? this.secretOffers : [[this.turn, this.offers]];
    if ([...menus].some(([, offers]) => offers.length === 0)) this.fail("no-choice", place);
    this.menus = new Map(menus);
  }

  #rollGiven(sides) {
    // The generator moves on regardless, so that it is in step whichever dice come later.
    let face = this.generator.roll(sides);
    if (this.#oldFaces.length) {
      face = this.#oldFaces.pop();
      if (face > sides) throw new Misfit();
    } else if (this.#dice && !this.#repeating) {
      face = this.#dice(sides) ?? face;
      if (!Number.isInteger(face) || face < 1 || face > sides) {
        throw new Refusal(this.phrase("bad_face", { sides, face }));
      }
    }
    this.entry.faces.push(face);
    return face;
  }
}
