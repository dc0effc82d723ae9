// Draws a playthrough: the story so far, the sheets, and what can be chosen.

const MOST_LINES_SHOWN = 2000;

const byId = (id) => document.getElementById(id);
const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

class StoryView {
  #shown = 0;

  /** `onPick` is given a position in the playthrough's menu, or a typed answer. */
  constructor(onPick) {
    this.onPick = onPick;
  }

  /** Show what is new; `afresh` draws the whole story again. */
  show(playthrough, afresh, byReader) {
    const { game } = playthrough;
    this.playthrough = playthrough;
    const isAtBeginning = game.play.chosen === 0 && game.opening.start === RULES.start;
    if (afresh) showAbout(game, isAtBeginning && game.play.players === 1);
    const newest = this.#showLines(afresh, byReader);
    this.showChoices({ isCovered: playthrough.isWatched });

    const fault = game.play.error;
    byId("fault").hidden = !fault;
    if (fault) byId("fault").textContent = WORD("fault", { ...fault, message: fault.message });
    byId("again").hidden = !game.over;
    const notices = [...playthrough.notices].map((text) => element("p", {}, phraseView(text)));
    byId("computer-notices").replaceChildren(...notices);

    if (byReader) this.#focus();
    const behavior = afresh || calm() ? "instant" : "smooth";
    if (isAtBeginning) scrollTo({ top: 0, behavior });
    else this.#reveal(newest, behavior);
  }

  /** On a touch screen, the focus in a box would hide the question behind the keyboard. */
  #focus() {
    const box = matchMedia("(hover: hover)").matches && byId("asked").querySelector("input");
    (box || byId("prompt")).focus({ preventScroll: true });
  }

  /** Scroll as far as the choices, but never past the start of the newest text. */
  #reveal(newest, behavior) {
    const top = newest.getBoundingClientRect().top - byId("top").offsetHeight - 12;
    const bottom = byId("game").getBoundingClientRect().bottom - innerHeight;
    scrollBy({ top: Math.min(top, bottom), behavior });
  }

  #showLines(afresh, newPassage) {
    const { play } = this.playthrough.game;
    const { lines, read } = play;
    const story = byId("story");
    const first = Math.max(afresh ? 0 : this.#shown, lines.length - MOST_LINES_SHOWN);
    const passage = (from, to) => {
      const views = lines.slice(from, to).map((line) => lineView(line, play));
      return element("div", { class: "passage" }, views);
    };

    story.setAttribute("aria-live", afresh ? "off" : "polite");
    if (afresh) {
      const split = Math.max(first, lines[read - 1]?.[0] === "choice" ? read - 1 : read);
      story.replaceChildren(passage(first, split), passage(split));
    } else if (newPassage && first < lines.length) {
      story.append(passage(first));
    } else {
      // What the computer does is still unread when the player's turn comes.
      story.lastChild.append(...passage(first).children);
    }
    this.#shown = lines.length;
    return story.lastChild;
  }

  /** `isCovered` holds a secret choice back until its player has the device. */
  showChoices({ isCovered = false, chances = null }) {
    const { game, menu, computersTurn } = this.playthrough;
    const { play, question } = game;
    const name = play.names[game.player];
    const isOpen = !(game.over || computersTurn || isCovered);
    const onPick = (choice) => this.onPick(menu.indexOf(choice));
    const how = { names: playersNames(play), chances, onPick };

    const offered = isOpen && !question ? game.choices : [];
    const groups = grouped(offered.filter(({ anytime }) => !anytime));
    const isShort = ([first, second]) => first.label.length < 20 && !second;
    byId("choices").replaceChildren(
      ...groups.map((group, place) => optionView(group, { ...how, key: place + 1 })),
    );
    byId("choices").classList.toggle("short", groups.length > 2 && groups.every(isShort));

    const uncover = () => {
      this.showChoices({});
      this.#focus();
      this.#reveal(byId("prompt"), calm() ? "instant" : "smooth");
    };
    const cover = isCovered && !computersTurn && phraseView(WORD("uncover", { name }));
    const asked = cover
      ? button(cover, uncover, { class: "main" })
      : isOpen && question && questionView(question, this.onPick);
    byId("asked").replaceChildren(asked || "");
    if (chances && question) {
      byId("asked").querySelector("input").value = likeliest(game.choices, chances).number;
    }
    const mayTurn = isOpen && !question && RULES.hasHiddenJumps;
    byId("turn-to").replaceChildren(mayTurn ? turnToView(this.onPick) : "");
    byId("hint").hidden = !(RULES.skill && isOpen) || question?.kind === "riddle";

    byId("prompt").replaceChildren(phraseView(this.#prompt(isCovered, name)));
    byId("prompt").classList.toggle(
      "unseen",
      game.over || (isOpen && question && play.players < 2),
    );
    this.#showSheets(
      offered.filter(({ anytime }) => anytime),
      how,
    );
  }

  #prompt(isCovered, name) {
    const { game, computersTurn } = this.playthrough;
    if (game.over) return RULES.phrase("game_over");
    if (computersTurn) return WORD("computer_chooses", { name });
    if (game.secret) return WORD(isCovered ? "hand_over" : "chooses_secretly", { name });
    return WORD(game.play.players > 1 ? "chooses" : "choose", { name });
  }

  #showSheets(anytime, how) {
    const { game } = this.playthrough;
    const cards = () => [...anytimeViews(anytime, how), ...sheetViews(game, false)];
    byId("sheets").replaceChildren(...cards());
    byId("sheets-on-top").replaceChildren(...cards());
    byId("bars").replaceChildren(...sheetViews(game, true));
    byId("open-sheet").classList.toggle("has-options", anytime.length > 0);
    document.body.classList.toggle("has-sheet", byId("sheets").children.length > 0);
  }
}

/** The front matter. Once the story has begun it is folded away. */
function showAbout(game, isOpen) {
  const lines = game.about;
  byId("about").hidden = lines.length === 0;
  byId("about").open = isOpen;
  byId("about-text").replaceChildren(...lines.map((line) => lineView(line, game.play)));
}
