// A game in play on this device: its computer seats, and the way back for undo.

/** A game that has stopped at a fault can still be shown, and its last choice undone. */
function despiteFaults(action) {
  try {
    return action();
  } catch (fault) {
    if (fault instanceof PlayError && fault.game) return fault.game;
    throw fault instanceof PlayError ? new Refusal(fault.message) : fault;
  }
}

class Playthrough {
  // What people should know about how the computer plays.
  notices = new Set();
  #strong = RULES.skill && new StrongPlayer(RULES.skill);

  /** `opening` is what `Game.start` takes, with the computer's seats. */
  static start(opening) {
    const game = despiteFaults(() => Game.start(RULES, opening));
    game.computers = opening.computers ?? {};
    return new Playthrough(game, opening.options);
  }

  static load(save) {
    return new Playthrough(despiteFaults(() => Game.load(RULES, save)));
  }

  /** From what `record` gave. Making every pick again lets undo reach further than a save does. */
  static resume({ save, origin, picks, computers, asked }) {
    const loaded = Playthrough.load(save);
    if (computers) loaded.game.computers = computers;
    loaded.asked = asked ?? {};
    try {
      const retraced = Playthrough.load(origin);
      for (const pick of picks) retraced.pick(pick);
      retraced.game.computers = loaded.game.computers;
      retraced.game.isAsSaved = loaded.game.isAsSaved;
      retraced.asked = loaded.asked;
      return retraced.game.save() === loaded.game.save() ? retraced : loaded;
    } catch {
      return loaded;
    }
  }

  /** `asked` are the settings that the reader changed before play. */
  constructor(game, asked = {}) {
    this.game = game;
    this.asked = asked;
    this.origin = game.save();
    this.picks = [];
  }

  get record() {
    return { save: this.game.save(), origin: this.origin, picks: this.picks, asked: this.asked };
  }

  /** All that is open to the seat that is to choose, hidden choices too. */
  get menu() {
    return this.game.play.menus.get(this.game.player) ?? [];
  }

  isComputer(seat) {
    return `p${seat}` in this.game.computers;
  }

  get computersTurn() {
    return this.isComputer(this.game.player);
  }

  /** Whether this is a secret choice among people who share the screen. */
  get isWatched() {
    const people = [...this.game.play.secretOffers.keys()].filter((seat) => !this.isComputer(seat));
    return this.game.secret && people.length > 1;
  }

  /** A position in `menu`, or a typed answer. */
  pick(given) {
    const { game } = this;
    despiteFaults(() => (isText(given) ? game.answer(given) : game.choose(this.menu[given])));
    this.picks.push(given);
  }

  /** The computer would only choose again, so its choices are taken back too. */
  undo() {
    do {
      this.game.undo();
      if (this.picks.pop() === undefined) this.origin = this.game.save();
    } while (this.computersTurn && this.game.canUndo);
  }

  /** The strong computer's guess at the chance to win after each choice, or null. */
  hint() {
    const chances = this.#strong?.chances(this.game.play, this.game.player);
    return chances ? new Map(this.menu.map((choice, at) => [choice, chances[at]])) : null;
  }

  /** The position in `menu` that the computer picks. */
  computersPick() {
    const { play, player, computers } = this.game;
    const tell = (key) => this.notices.add(play.phrase(key, { name: play.names[player] }));
    const roll = (sides) => 1 + Math.floor(Math.random() * sides);

    let position = null;
    if (computers[`p${player}`] === "easy") {
      tell("computer_easy");
    } else if (!this.#strong) {
      tell("computer_not_carried");
    } else {
      position = this.#strong.pick(play, player, roll);
      tell("computer_skilled");
      if (!this.#strong.fits(play)) tell("computer_other_settings");
      if (position === null) tell("computer_at_a_loss");
    }
    return position ?? roll(this.menu.length) - 1;
  }
}
