// The page itself: which game is in play, and what the buttons do.

const COMPUTER_PAUSE = 700;
const THEME_KEY = "gbdsl-theme";

class Page {
  playthrough = null;
  // Where it is kept. A game from a link has no slot until the reader's first choice.
  #slot = null;
  #timer = 0;

  constructor() {
    this.form = new SetupForm(byId("setup"), (after) =>
      this.#attempt(() => this.#start({ after })),
    );
    this.view = new StoryView((given) => this.#attempt(() => this.#pick(given, true)));
    this.#setTheme(store.get(THEME_KEY) ?? "auto");
    this.#listen();

    const [kept] = keptGames();
    this.#attempt(() => this.#startFromAddress());
    if (!this.playthrough) this.#attempt(() => this.#open(kept), !this.#isWarning);
    if (!this.playthrough) this.#showSetup();
    this.#offerRescue();
  }

  get #isWarning() {
    return !byId("warning").hidden;
  }

  #listen() {
    const on = (id, event, action) =>
      byId(id).addEventListener(event, (happened) => this.#attempt(() => action(happened)));

    on("setup", "submit", (submitted) => {
      submitted.preventDefault();
      this.#start({});
    });
    on("undo", "click", () => this.#change(() => this.playthrough.undo(), true));
    on("hint", "click", () => this.#hint());
    on("open-menu", "click", () => this.#showMenu());
    on("open-sheet", "click", () => byId("sheet-dialog").showModal());
    on("new-game", "click", () => this.#showSetup());
    on("again", "click", () => (this.form.hasQuestions ? this.#showSetup() : this.#start({})));
    on("back", "click", () => this.#showGame(true));
    on("save", "click", () => download(this.playthrough.game.save()));
    on("load", "click", () => byId("file").click());
    on("theme", "change", ({ target }) => {
      this.#setTheme(target.value);
      store.set(THEME_KEY, target.value);
    });
    byId("file").addEventListener("change", ({ target }) => this.#loadFile(target));

    for (const dialog of document.querySelectorAll("dialog")) {
      dialog.addEventListener("submit", () => dialog.close());
      dialog.addEventListener("click", ({ target }) => {
        if (target === dialog || target.closest("button[type=button]")) dialog.close();
      });
    }
    addEventListener("hashchange", () => this.#attempt(() => this.#startFromAddress()));
    ignoreDoubleTaps("#game, .anytime, #setup .actions");
    listenForNumbers(byId("choices"));
  }

  // Messages

  /** Do something that may be refused, and say why if it is. */
  #attempt(action, clearsWarning = true) {
    const earlier = clearsWarning ? "" : byId("warning").textContent;
    try {
      this.#warn(earlier);
      action();
    } catch (fault) {
      if (!(fault instanceof Refusal)) throw fault;
      this.#warn(fault.message);
    }
  }

  #warn(message) {
    byId("warning").replaceChildren(phraseView(message));
    byId("warning").hidden = !message;
  }

  /** A message that stays until one of its buttons is pressed. */
  #offer(id, message, label, action, afterwards = () => {}) {
    const answer = (chosen) => () => {
      byId(id).hidden = true;
      this.#attempt(chosen);
      afterwards();
    };
    const buttons = [
      button(label, answer(action)),
      button(
        WORD("dismiss"),
        answer(() => {}),
      ),
    ];
    byId(id).replaceChildren(phraseView(message), element("div", { class: "row" }, buttons));
    byId(id).hidden = false;
  }

  /** Each kept game that cannot go on is offered as a file, until the reader has answered. */
  #offerRescue(unmarked = null) {
    for (const record of unmarked ? [unmarked] : keptGames()) {
      const reason = (unmarked || marks.get(record) === "unfit") && whyUnfit(record);
      if (!reason) continue;
      const answered = () => {
        if (marks.set(record, "seen")) this.#offerRescue();
      };
      const message = WORD("cannot_go_on", { reason });
      this.#offer("rescue", message, WORD("rescue"), () => download(record.save), answered);
      return;
    }
  }

  // Which game is in play

  #open(record) {
    if (record && whyUnfit(record)) {
      if (!marks.get(record) || HOST) marks.set(record, "unfit");
      this.#offerRescue(record);
    } else if (record) {
      this.#resume(record);
    } else if (!this.form.hasQuestions) {
      this.#start({});
    }
  }

  /** A game that is not surely this book's, or that loading has changed, goes on as a copy. */
  #resume(record) {
    const playthrough = Playthrough.resume(record);
    const { game } = playthrough;
    const isSame = kinship(record.book) === OWN && (game.isAsSaved || game.save() === record.save);
    this.#play(playthrough, isSame ? new Slot(record) : Slot.fresh());
  }

  #start(more) {
    this.#play(Playthrough.start({ ...this.form.read(), ...more }), this.#slotForNewGame());
  }

  #slotForNewGame() {
    const isUnplayed = this.#slot && !this.#slot.newer && this.playthrough.game.play.chosen === 0;
    return isUnplayed ? this.#slot : Slot.fresh();
  }

  /** `#start=STAGE`, `#seed=7` or `#set=NAME=VALUE` in the address begins a new game. */
  #startFromAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    if (!["start", "seed", "set"].some((key) => asked.has(key))) return;
    history.replaceState(null, "", location.href.split("#")[0]);

    const opening = this.form.read(asked.get("seed") ?? "");
    const settings = asked.getAll("set").map((each) => /^([^=]*)=?(.*)$/s.exec(each));
    const given = Object.fromEntries(settings.map(([, name, value]) => [fold(name), fold(value)]));
    const start = fold(asked.get("start") ?? RULES.start);
    const options = { ...opening.options, ...given };
    const playthrough = Playthrough.start({ ...opening, options, start });
    playthrough.asked = opening.options;

    const [earlier] = HOST ? [] : keptGames();
    this.#play(playthrough, earlier ? null : Slot.fresh());
    if (earlier) {
      const goBack = () => this.#open(readRecord(earlier.key));
      this.#offer("offer", WORD("earlier_kept"), WORD("go_back"), goBack);
    }
  }

  async #loadFile(input) {
    if (input.files.length === 0) return;
    const save = await input.files[0].text().catch(() => "");
    input.value = "";
    this.#attempt(() => {
      if (isOfPrequel(RULES, readSave(RULES, save))) return this.#start({ after: save });
      this.#play(Playthrough.load(save), this.#slotForNewGame());
      const { saveVersion, play } = this.playthrough.game;
      if (saveVersion === 1 && play.players > 1) {
        this.#offer("offer", WORD("seats_unknown"), WORD("players"), () => this.#showMenu());
      }
    });
  }

  #play(playthrough, slot) {
    this.playthrough = playthrough;
    this.#slot = slot;
    this.form.fill(playthrough);
    byId("offer").hidden = true;
    this.#keep();
    this.#showGame(true);
  }

  #keep() {
    byId("unkept").hidden = this.#slot?.keep(this.playthrough) ?? true;
  }

  // Playing

  #pick(given, byReader) {
    this.#change(() => this.playthrough.pick(given), false, byReader);
  }

  /** If another tab has played on, this one catches up instead. */
  #change(action, afresh, byReader = true) {
    const newer = this.#slot?.newer;
    if (newer && !whyUnfit(newer)) {
      this.#resume(newer);
      this.#warn(WORD("caught_up"));
      return;
    }
    action();
    if (newer || (!this.#slot && byReader)) this.#slot = Slot.fresh();
    this.#keep();
    this.#showGame(afresh, byReader);
  }

  #hint() {
    const chances = this.playthrough.hint();
    if (!chances) throw new Refusal(RULES.phrase("hint_at_a_loss"));
    this.view.showChoices({ chances });
    byId("computer-notices").replaceChildren(element("p", {}, phraseView(WORD("hint_shown"))));
  }

  // What is on show

  #showSetup() {
    clearTimeout(this.#timer);
    this.#switchTo("setup");
    byId("back").hidden = !this.playthrough;
    try {
      showAbout(this.playthrough?.game ?? Playthrough.start({}).game, true);
    } catch (fault) {
      // The set-up has a fault, which Begin will show.
      if (!(fault instanceof Refusal)) throw fault;
    }
    scrollTo(0, 0);
    byId("title").focus({ preventScroll: true });
  }

  #switchTo(view) {
    for (const id of ["setup", "game"]) byId(id).hidden = id !== view;
    byId(view)[view === "setup" ? "after" : "before"](byId("about"));
    document.body.dataset.view = view;
  }

  #showGame(afresh, byReader = true) {
    const { playthrough } = this;
    const { game } = playthrough;
    clearTimeout(this.#timer);
    if (afresh) this.#switchTo("game");
    byId("undo").disabled = !game.canUndo;
    this.view.show(playthrough, afresh, byReader);

    const options = writtenSettings(RULES, game.play.settings);
    HOST?.shown({ stage: game.stage, over: game.over, options });
    if (playthrough.computersTurn) {
      const move = () => this.#pick(playthrough.computersPick(), false);
      this.#timer = setTimeout(() => this.#attempt(move, false), COMPUTER_PAUSE);
    }
  }

  #showMenu() {
    const game = this.playthrough?.game;
    const changeSeat = (seat, level) => {
      const { computers } = this.playthrough.game;
      this.#change(() => (level ? (computers[seat] = level) : delete computers[seat]), true, false);
      this.form.fill(this.playthrough);
    };
    const others = keptGames().filter(({ key }) => key !== this.#slot?.key);
    const actions = {
      onResume: (record) => this.#attempt(() => this.#open(readRecord(record.key) ?? record)),
      onDownload: ({ save }) => download(save),
      onForget: forget,
    };

    byId("save").hidden = !game;
    byId("seed-shown").textContent = game ? RULES.phrase("seed", { seed: game.opening.seed }) : "";
    byId("menu-seats").replaceChildren(...(game ? seatViews(game, changeSeat) : []));
    byId("kept").replaceChildren(...keptViews(others, actions));
    byId("menu").showModal();
  }

  #setTheme(theme) {
    document.documentElement.dataset.theme = byId("theme").value = theme;
  }
}

/** Why a kept game cannot go on in this edition, or "" if it can. */
function whyUnfit({ save }) {
  try {
    Playthrough.load(save);
    return "";
  } catch (fault) {
    if (fault instanceof Refusal) return fault.message;
    throw fault;
  }
}

const page = new Page();
