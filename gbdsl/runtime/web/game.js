// One playthrough, as the page sees it. Seats are numbers here, and 0 is nobody.

class Game {
  // From a seat, written "p2", to "easy" or "strong".
  computers = {};
  // Of a loaded game: the version of its save, and whether it went on just as it was saved.
  saveVersion = SAVE_VERSION;
  isAsSaved = true;

  /**
   * `dice(sides)` may give each die's face in place of the seeded generator.
   * `after` is a finished save of the book that this one continues.
   */
  static start(rules, { seed, options = {}, names = [], start = rules.start, dice, after } = {}) {
    if (!rules.stages.has(start) || rules.stages.get(start).resumes) {
      throw new Refusal(rules.phrase("error_no_stage", { value: start }));
    }
    const earlier = after && readSave(rules, after);
    const [carried, lost] = earlier ? handedOn(rules, earlier) : [{}, []];
    const opening = {
      seed: BigInt(seed ?? Math.floor(Math.random() * 1e9)) & MASK,
      options: { ...carried, ...options },
      names: tidyNames(rules, earlier && names.length === 0 ? earlier.names : names),
      start,
    };
    const play = new Play(rules, opening, dice);
    return new Game(opening, play).#run(() => {
      rules.setUp(play);
      play.begin(start);
      if (lost.length)
        play.remark("notice", rules.phrase("prequel_lost", { list: lost.join(", ") }));
    });
  }

  /** A finished save of the book that this one continues begins this one. */
  static load(rules, text, dice = null) {
    const save = readSave(rules, text);
    if (isOfPrequel(rules, save)) return Game.start(rules, { dice, after: text });
    const reader = new SaveReader(rules, save, dice);
    const game = new Game(reader.opening, reader.play);
    game.computers = save.computers;
    game.saveVersion = save.version;
    game.isAsSaved = false;
    return game.#run(() => (game.isAsSaved = reader.resume()));
  }

  constructor(opening, play) {
    this.opening = opening;
    this.play = play;
  }

  get text() {
    return asText(this.play.lines.slice(this.play.read));
  }

  get transcript() {
    return asText(this.play.lines);
  }

  /** The book's front matter, as lines. */
  get about() {
    const { play } = this;
    const story = play.lines;
    try {
      play.lines = [];
      for (const section of play.rules.about) section(play);
      return play.lines;
    } finally {
      play.lines = story;
    }
  }

  /** What is on offer to `player`. The answers to a riddle and hidden options are left out. */
  get choices() {
    return (this.play.menus.get(this.player) ?? []).filter(({ answers }) => answers.length === 0);
  }

  get over() {
    return this.play.menus.size === 0;
  }

  /** The first seat that has yet to choose. */
  get player() {
    return this.play.chooser;
  }

  get secret() {
    return !this.over && this.play.secretOffers.size > 0;
  }

  get question() {
    return this.over ? null : this.play.question;
  }

  get stage() {
    const { stage } = this.play.entry;
    return this.play.rules.stages.get(stage).resumes ?? stage;
  }

  get canUndo() {
    return this.play.history.length > 0;
  }

  /** Takes a position in `choices`, or any choice that is open to `player`. */
  choose(given) {
    const { play, player } = this;
    const choice = Number.isInteger(given) ? this.choices[given] : given;
    if (!play.menus.get(player)?.includes(choice)) {
      throw new Refusal(play.phrase("no_such_choice", { choice: given }));
    }
    this.#run(() => play.pick(choice, player));
  }

  /** Answer a question, or turn to a section that no option names. */
  answer(given) {
    const { play, player, question } = this;
    if (this.over) throw new Refusal(play.phrase("game_over"));
    const typed = tidyTyped(given);
    const choice = findAnswer(play, player, typed);
    if (typed && question?.kind === "riddle") {
      this.#run(() => play.pick(choice ?? play.menus.get(player).at(-1), player, typed));
    } else if (choice) {
      this.choose(choice);
    } else {
      throw new Refusal(
        question ? howToAnswer(play) : play.phrase("no_way_there", { number: typed }),
      );
    }
  }

  undo() {
    if (!this.canUndo) throw new Refusal(this.play.phrase("nothing_to_undo"));
    this.play.undo();
  }

  save() {
    return writeSave(this.opening, this.play, this.computers);
  }

  /** The lines of one seat's character sheet; seat 0 has the shared ones. */
  sheet(seat) {
    const { play } = this;
    return [...play.rules.sheet.values()].flatMap((row) => {
      if (row.shared !== (seat === 0)) return [];
      const value = row.workOut ? this.#workOut(row.workOut, seat) : play.seats[seat][row.name];
      if (value === null) return [];
      const label = (value === 1 && row.style === "item" && row.singular) || row.label;
      const low = this.#workOut(row.low, seat) ?? 0;
      const full = this.#workOut(row.high, seat) ?? (row.full && play.seats[seat][row.full]);
      return [{ ...row, label, value, text: play.show(row.kind, value), low, full }];
    });
  }

  /** Null for a value that cannot be worked out just now, such as one that needs a foe. */
  #workOut(code, seat) {
    const { play } = this;
    if (!code) return null;
    const { turn, steps } = play;
    try {
      play.steps = 0;
      return code(play, seat || turn);
    } catch (error) {
      if (error instanceof PlayError) return null;
      throw error;
    } finally {
      play.activate(turn);
      play.steps = steps;
    }
  }

  #run(action) {
    try {
      action();
      return this;
    } catch (error) {
      if (error instanceof PlayError) {
        this.play.error = error;
        error.game = this;
      }
      throw error;
    }
  }
}
