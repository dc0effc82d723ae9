// The playable page in its frame, and a notice when it runs on options that have since changed.

import { byId, loadFrame, memory, withCode } from "./dom.js";

const frame = byId("play");
let state = null;
let starts = 0;
// What the page last said of the game in play.
let running = null;
// The options as the file last gave them, and those that the author has edited in it since.
let fileOptions = memory.get("options", null);
let edited = memory.get("edited", []);

/**
 * Each tab plays a game of its own. A new tab goes on from the one that was played last, so every
 * game is also written to the storage that the tabs share.
 */
function tabStorage() {
  try {
    if (!memory.get("has-games", false)) {
      for (const [key, value] of Object.entries(localStorage)) sessionStorage.setItem(key, value);
      memory.set("has-games", true);
    }
  } catch {
    // The page tells the reader if nothing can be kept.
  }
  return {
    getItem: (key) => sessionStorage.getItem(key),
    setItem: (key, value) => [sessionStorage, localStorage].forEach((it) => it.setItem(key, value)),
    removeItem: (key) => [sessionStorage, localStorage].forEach((it) => it.removeItem(key)),
  };
}

function setEdited(names) {
  edited = names;
  memory.set("edited", edited);
}

function showStaleOptions() {
  const stale = edited
    .filter((name) => name in state.options && name in (running?.options ?? {}))
    .filter((name) => running.options[name] !== state.options[name]);
  const told = stale.map(
    (name) => `\`${name}\` is now ${state.options[name]}, but this game has ${running.options[name]}.`,
  );
  byId("stale-words").replaceChildren(...withCode(told.join(" ")));
  byId("stale").hidden = stale.length === 0 || running.over;
}

/** `onMove` is told the key of the stage that play is in. */
export function hostGame(onMove) {
  frame.previewHost = {
    storage: tabStorage(),
    shown(game) {
      running = game;
      showStaleOptions();
      onMove(game.stage);
    },
  };
  byId("start-again").onclick = () => playFrom(state.start);
  byId("play-on").onclick = () => {
    setEdited([]);
    showStaleOptions();
  };
}

/** The game saves itself at every choice, and goes on from there when it is loaded. */
export function drawGame(newState) {
  state = newState;
  const changed = Object.keys(state.options).filter(
    (name) => fileOptions && fileOptions[name] !== state.options[name],
  );
  setEdited([...new Set([...edited, ...changed])]);
  fileOptions = state.options;
  memory.set("options", fileOptions);
  return loadFrame(frame, `play?${state.play}`);
}

/** `givens` holds starting values by name. */
export function playFrom(stage, givens = {}) {
  const asked = new URLSearchParams({ start: stage });
  for (const [name, value] of Object.entries(givens)) asked.append("set", `${name}=${value}`);
  setEdited([]);
  // A page that is loaded afresh has forgotten the options that its form showed.
  frame.contentWindow.location.replace(`play?${state.play}&${++starts}#${asked}`);
}
