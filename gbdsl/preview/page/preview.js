// The frame around the game: waits for each build, and renews only what it changed.

import * as book from "./book.js";
import { byId, memory, showWaiting, withCode } from "./dom.js";
import { drawGame, hostGame, playFrom } from "./game.js";
import * as map from "./map.js";
import { askWhereToPlay } from "./play_from.js";
import { showProblems } from "./problems.js";

const RECONNECT_MS = 1000;
const STOPPED = "Stopped: run gbdsl serve again";

const tabs = [...document.querySelectorAll("[role=tab]")];
const roomy = matchMedia("(min-width: 1100px)");
const draw = { play: drawGame, book: book.drawBook, map: map.drawMap };

let state = { version: "", problems: [] };
let isConnected = false;
let chosenView = memory.get("view", "play");
// The build that each view holds now, or is fetching.
const drawn = {};
// A new game that was asked for while the server was away.
let waitingStart = null;

function showViews() {
  const view = roomy.matches && chosenView === "play" ? "book" : chosenView;
  document.body.classList.toggle("side-by-side", roomy.matches);
  for (const tab of tabs) {
    const name = tab.dataset.view;
    const panel = byId(`${name}-view`);
    const wasHidden = panel.hidden;
    tab.setAttribute("aria-selected", name === view);
    panel.hidden = name !== view && !(name === "play" && roomy.matches);
    if (wasHidden && !panel.hidden) ({ book, map })[name]?.returnToPlace();
    if (draw[name] && (!panel.hidden || name === "play")) renew(name);
  }
  // The list of problems shows the errors already.
  byId("broken").hidden = !state.broken || view === "problems";
}

/** A view that cannot be fetched now is fetched when the server is back. */
async function renew(name) {
  const wanted = state[name];
  if (!wanted || drawn[name] === wanted) return;
  if (!isConnected) {
    if (name !== "play" && !drawn[name]) showWaiting(name, STOPPED);
    return;
  }
  drawn[name] = wanted;
  try {
    await draw[name](state);
  } catch (fault) {
    // This is how `fetch` says that there was no answer.
    if (!(fault instanceof TypeError)) throw fault;
    delete drawn[name];
    if (name !== "play") showWaiting(name, STOPPED);
  }
}

function chooseView(view) {
  chosenView = view;
  memory.set("view", view);
  showViews();
}

function startGame(stage, givens) {
  if (!roomy.matches) chooseView("play");
  if (isConnected) playFrom(stage, givens);
  else waitingStart = [stage, givens];
}

function showStatus(tone, words) {
  byId("status").className = tone;
  byId("status").textContent = words;
}

function showState() {
  document.title = `${state.broken ? "⚠ " : ""}${state.title || state.file} – preview`;
  byId("title").textContent = state.title;
  byId("file").textContent = state.file;
  byId("file").title = state.path;
  byId("which-file").replaceChildren(...withCode(state.whichFile));
  byId("which-file").hidden = !state.whichFile;
  byId("open-play-from").disabled = !state.play;

  if (state.broken) showStatus("error", "Needs mending");
  else if (state.exploring) showStatus("note", "Checking…");
  else showStatus("good", "Up to date");

  showProblems(state);
  showViews();
  if (waitingStart && state.play) {
    playFrom(...waitingStart);
    waitingStart = null;
  }
}

for (const tab of tabs) tab.onclick = () => chooseView(tab.dataset.view);
byId("open-play-from").onclick = () => askWhereToPlay(state, null, startGame);
roomy.onchange = showViews;
hostGame(map.showHere);
map.wireMap({
  play: (stage) => startGame(stage.key),
  playWith: (stage) => askWhereToPlay(state, stage.key, startGame),
  read(stage) {
    chooseView("book");
    book.turnTo(stage);
  },
});
showViews();

for (;;) {
  try {
    const news = await (await fetch(`state?${isConnected ? state.version : ""}`)).json();
    if (isConnected && news.version === state.version) continue;
    state = news;
    isConnected = true;
  } catch {
    isConnected = false;
    showStatus("", STOPPED);
    await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    continue;
  }
  showState();
}
