// Goes on from a save, and tells the reader of whatever an edit to the game has taken from it.

const MOST_LOSSES_LISTED = 12;
// Flags and counts with such names hold nothing while they are 0.
const COMPILERS_OWN = /^(:|[^:]*:[^:]*:)/;

/** Fits a save to the game. `resume` then plays it on from where it was. */
class SaveReader {
  constructor(rules, save, dice) {
    this.rules = rules;
    this.save = save;
    // Only if the game's stats have been edited since may they differ from the save's.
    this.edited = save.edition !== rules.edition;
    // What the save holds and the game cannot take as it was, in the reader's words.
    this.lost = [];

    followFormerNames(rules, save);
    this.#checkGame();
    this.opening = this.#opening();
    this.play = new Play(rules, this.opening, dice);
    const { players } = this.play;
    if (save.stats.length !== players + 1) {
      throw saveRefusal(rules, "save_players", { players: save.stats.length - 1 });
    }
    const isSeat = (seat) => /^p[1-8]$/.test(seat) && seat[1] <= players;
    this.#require(Object.keys(save.computers).every(isSeat), "computers");

    followLabels(rules, save);
    mergeModifiers(rules, save);
    if (this.#gone().length) followTranscript(rules, save, this.opening);
    this.lost.push(...this.#gone());
    this.entry = this.#entry();
  }

  /** Answers whether the game is just as it was saved. */
  resume() {
    const { play, entry } = this;
    const { phrase } = this.rules;
    if (!this.#repeat()) {
      play.lines.length = entry.lines;
      const restarted = phrase("stage_restarted");
      if (play.lines.at(-1)?.[1] !== restarted) play.say(restarted, "notice");
      entry.lines = play.lines.length;
      play.repeat(entry, [], []);
    } else if (this.lost.length === 0 && this.#cameOutOtherwise()) {
      play.remark("notice", phrase("save_otherwise"));
    } else if (this.lost.length === 0) {
      return true;
    }

    if (this.lost.length) {
      const lost = [...new Set(this.lost)];
      if (lost.length > MOST_LOSSES_LISTED) lost.splice(MOST_LOSSES_LISTED, Infinity, "…");
      play.remark("notice", phrase("save_lost", { list: lost.join(", ") }));
    }
    return false;
  }

  #repeat() {
    const { entry } = this;
    if (this.save.logic !== this.rules.stages.get(entry.stage).logic) return false;
    try {
      this.play.repeat(entry, entry.inputs, entry.faces);
      return true;
    } catch (fault) {
      if (!(fault instanceof Misfit)) throw fault;
      this.#require(this.edited, "inputs");
      return false;
    }
  }

  /** An edit outside the stage, such as to a monster, may change what its choices lead to. */
  #cameOutOtherwise() {
    return savedStats(this.play, this.play.seats).some((now, seat) =>
      Object.entries(this.save.now[seat] ?? {}).some(
        ([name, was]) => Object.hasOwn(now, name) && now[name] !== was,
      ),
    );
  }

  #require(holds, part) {
    if (!holds) throw saveRefusal(this.rules, "save_damaged", { part });
  }

  #checkGame() {
    const { rules, save } = this;
    const stage = rules.stages.get(save.stage);
    // A game may have been given a new title, if that is not all that tells it apart.
    const sameLogic = stage?.logic === save.logic && !this.edited;
    const isOwn =
      save.id && rules.identity
        ? save.id === rules.identity
        : titlesAlike(save.game, rules.title) || sameLogic;
    if (!isOwn) throw saveRefusal(rules, "save_other_game", { game: save.game });
    if (!stage) throw saveRefusal(rules, "save_stage_gone", { stage: save.stage.split(":")[0] });
  }

  #opening() {
    const { rules, save } = this;
    const options = Object.entries(save.options).filter(([name, value]) => {
      if (isSetting(rules, name, value)) return true;
      this.#require(this.edited, "options");
      this.lost.push(`${name} = ${value}`);
      return false;
    });
    for (const { name, scope } of rules.settings.values()) {
      const isThere = scope !== "option" || Object.hasOwn(save.options, name);
      this.#require(this.edited || isThere, "options");
    }
    return {
      seed: BigInt(save.seed),
      options: Object.fromEntries(options),
      names: tidyNames(rules, save.names),
      start: rules.stages.has(save.start) ? save.start : rules.start,
    };
  }

  /** Stages that are gone stay in the save, for the author may yet say what became of them. */
  #gone() {
    const { rules, save } = this;
    const lines = [...save.said, ...save.inputs.filter(Array.isArray)];
    const told = lines.flatMap(([kind, text]) => (kind === "notice" ? [text] : [])).join(" ");
    const stages = save.visited
      .filter((name) => !rules.stages.has(name) && !name.includes(":"))
      .filter((name) => !told.includes(`\`${name}\``))
      .map((stage) => rules.phrase("lost_stage", { stage }));
    const stats = save.stats
      .flatMap(Object.entries)
      .filter(([name, value]) => !rules.stats.has(name) && (value || !COMPILERS_OWN.test(name)))
      .map(([name, value]) => this.#described(name, value));
    return [...stages, ...stats];
  }

  #described(name, value) {
    const { phrase } = this.rules;
    if (isOptionFlag(name)) {
      const label = this.save.labels[name];
      return phrase(label ? "lost_option" : "lost_some_option", { label });
    }
    const shown = typeof value === "boolean" ? phrase(value ? "yes" : "no") : value;
    return `${name.replaceAll(":", " ").trim()} = ${shown}`;
  }

  #entry() {
    const { rules, save, play } = this;
    // What the save lacks keeps its starting value.
    const fresh = new Play(rules, this.opening, null);
    rules.setUp(fresh);
    save.stats.forEach((saved, seat) => this.#readStats(fresh.seats[seat], saved));
    this.#require(fresh.shared[rules.turn] > 0, "stats");

    play.visited = new Set(save.visited);
    play.lines = save.said;
    play.chosen = save.chosen;
    return {
      stage: save.stage,
      seats: fresh.seats,
      generator: BigInt(save.generator),
      visited: play.visited.size,
      lines: play.lines.length,
      read: save.read,
      chosen: save.chosen,
      inputs: save.inputs,
      faces: save.faces,
    };
  }

  #readStats(stats, saved) {
    const names = (record) => JSON.stringify(Object.keys(record).sort());
    this.#require(this.edited || names(stats) === names(saved), "stats");
    for (const [name, held] of Object.entries(saved)) {
      const stat = this.rules.stats.get(name);
      if (!stat) continue;
      // A stat may have been shared and be each player's now, or the other way round.
      const value = Object.hasOwn(stats, name) ? this.#readValue(stat, held) : null;
      const fits = value !== null && stat.low <= value && value <= stat.high;
      this.#require(fits || this.edited, "stats");
      if (!fits) this.lost.push(this.#described(name, held));
      if (fits || (value !== null && stat.kind === "number")) {
        stats[name] = Math.max(stat.low, Math.min(stat.high, value));
      }
    }
  }

  #readValue({ kind }, saved) {
    const { values } = this.rules;
    if (kind === "truth") return typeof saved === "boolean" ? Number(saved) : null;
    if (kind === "named") return values.includes(saved) ? values.indexOf(saved) : null;
    if (!Number.isInteger(saved)) return null;
    return kind !== "player" || (saved >= 0 && saved <= this.play.players) ? saved : null;
  }
}
