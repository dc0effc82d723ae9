// The map: zooming, searching, the stage that play is in, and what can be done with a stage.

import { byId, element, showWaiting, stageName } from "./dom.js";

// The names are 13 pixels high at a scale of 1.
const READABLE = 0.95;
const LARGEST_AT_FIRST = 1.3;
const LARGEST = 4;
const MARGIN = 50;
// A press that moves further than this is a drag, and no click.
const LONGEST_CLICK = 4;
const STYLE = `
  .stage, .signpost { cursor: pointer; }
  .stage:focus { outline: none; }
  .found path { stroke: #ca8a04; stroke-width: 4px; }
  .picked path, .stage:focus-visible path { stroke: #2563eb; stroke-width: 5px; }
  .here > path { filter: drop-shadow(0 0 3px #db2777) drop-shadow(0 0 3px #db2777); }
  .pin rect { fill: #db2777; }
  .pin text { fill: white; font-size: 10px !important; font-weight: bold !important; text-anchor: middle; }`;

const view = byId("map-window");
const root = byId("map").attachShadow({ mode: "open" });
const picture = () => root.querySelector("svg");

// By the key of each stage: its box, and what the server says of it.
let boxes = new Map();
let stages = new Map();
let scale = null;
let here = null;
let picked = null;
let matches = [];
let newest = "";
// Kept here, since a browser forgets it while the view is hidden.
let scroll = null;

export async function drawMap(state) {
  newest = state.map;
  if (!picture()) showWaiting("map", "Drawing the map…");
  const answer = await fetch("map");
  const text = await answer.text();
  if (newest !== state.map) return;
  const drawing = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  showWaiting("map", answer.ok ? "" : drawing.textContent);
  if (!answer.ok) return;

  root.replaceChildren(element("style", "", STYLE), drawing);
  stages = new Map(state.stages.map((stage) => [stage.key, stage]));
  indexBoxes();
  here = stages.has(here) ? here : state.start;
  markHere();
  search();
  pick(picked);
  returnToPlace();
}

/** Graphviz titles each box with its key: `stage NAME`, or `stage NAME after …` for a signpost. */
function indexBoxes() {
  boxes = new Map();
  for (const box of root.querySelectorAll(".node")) {
    const title = box.querySelector("title");
    const [kind, key, after] = title.textContent.split(" ");
    if (kind !== "stage" || !stages.has(key)) continue;
    box.dataset.stage = key;
    box.classList.add(after ? "signpost" : "stage");
    title.textContent = stageName(stages.get(key));
    if (after) continue;
    box.setAttribute("role", "button");
    box.setAttribute("tabindex", "0");
    boxes.set(key, box);
  }
}

// Zooming and scrolling

function scaleToFit(sides) {
  const { width, height } = picture().viewBox.baseVal;
  const scales = [(view.clientWidth - MARGIN) / width, (view.clientHeight - MARGIN) / height];
  return Math.min(LARGEST_AT_FIRST, ...scales.slice(0, sides));
}

function resize(newScale) {
  scale = newScale;
  const { width, height } = picture().viewBox.baseVal;
  picture().style.cssText = `display: block; width: ${width * scale}px; height: ${height * scale}px`;
}

/** A wide map opens at a size that can be read, with the game's stage in view. */
export function returnToPlace() {
  if (!picture() || view.offsetParent === null) return;
  resize(scale ?? Math.max(READABLE, scaleToFit(1)));
  if (scroll) view.scrollTo(scroll);
  else reveal(here);
}

function zoom(step) {
  if (!picture()) return;
  const across = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
  const down = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
  resize(Math.min(LARGEST, Math.max(scaleToFit(2), step === "fit" ? 0 : scale * step)));
  view.scrollTo(
    across * view.scrollWidth - view.clientWidth / 2,
    down * view.scrollHeight - view.clientHeight / 2,
  );
}

function reveal(key) {
  if (!boxes.has(key)) return;
  resize(Math.max(scale, READABLE));
  const box = boxes.get(key).getBoundingClientRect();
  const frame = view.getBoundingClientRect();
  view.scrollBy(
    box.x + box.width / 2 - frame.x - frame.width / 2,
    box.y + box.height / 2 - frame.y - frame.height / 2,
  );
}

function isInView(key) {
  const box = boxes.get(key).getBoundingClientRect();
  const { left, right, top, bottom } = view.getBoundingClientRect();
  return box.left > left && box.right < right && box.top > top && box.bottom < bottom;
}

// Where the game is

export function showHere(key) {
  if (key === here) return;
  here = key;
  markHere();
  if (view.offsetParent === null) scroll = null;
  else if (boxes.has(here) && !isInView(here)) reveal(here);
}

function markHere() {
  root.querySelector(".pin")?.remove();
  for (const [key, box] of boxes) box.classList.toggle("here", key === here);
  const outline = boxes.get(here)?.querySelector("path");
  if (!outline) return;
  // A hidden drawing has no sizes, so the corner is read from the outline's own points.
  const numbers = outline.getAttribute("d").match(/-?[\d.]+/g).map(Number);
  const [x, y] = [0, 1].map((axis) => Math.min(...numbers.filter((_, at) => at % 2 === axis)));
  // Last in its drawing, so that no arrow lies over it.
  outline.closest(".graph").insertAdjacentHTML(
    "beforeend",
    `<g class="pin" transform="translate(${x - 14} ${y - 11})">` +
      '<rect width="72" height="15" rx="7.5"/><text x="36" y="11">You are here</text></g>',
  );
}

// Searching and picking

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("_", " ");

function search() {
  const wanted = folded(byId("search").value).replace("§", "").trim();
  const isExact = (stage) => [stage.number, stage.name, stage.title].map(folded).includes(wanted);
  const isPart = (stage) => folded(`${stage.name} ${stage.title}`).includes(wanted);
  const all = wanted ? [...stages.values()] : [];
  matches = [...new Set([...all.filter(isExact), ...all.filter(isPart)])].map((stage) => stage.key);
  const found = new Set(matches);
  for (const [key, box] of boxes) box.classList.toggle("found", found.has(key));
}

function pick(key) {
  picked = stages.has(key) ? key : null;
  for (const [each, box] of boxes) box.classList.toggle("picked", each === picked);
  byId("picked").hidden = picked === null;
  byId("picked-name").textContent = picked === null ? "" : stageName(stages.get(picked));

  const at = matches.indexOf(picked);
  const count = at < 0 ? `${matches.length} found` : `${at + 1} of ${matches.length}`;
  byId("matches").textContent = byId("search").value.trim() ? count : "";
}

function showMatch(index) {
  pick(matches.at(index % matches.length));
  reveal(picked);
}

/** Each action is called with what the server says of the picked stage. */
export function wireMap({ play, playWith, read }) {
  byId("picked-play").onclick = () => play(stages.get(picked));
  byId("picked-play-with").onclick = () => playWith(stages.get(picked));
  byId("picked-read").onclick = () => read(stages.get(picked));
  byId("picked-close").onclick = () => pick(null);
  byId("locate").onclick = () => reveal(here);
  for (const button of byId("zoom").children) {
    button.onclick = () => zoom(Number(button.dataset.zoom) || "fit");
  }

  byId("search").oninput = () => {
    search();
    showMatch(0);
  };
  byId("search").onkeydown = ({ key, shiftKey }) => {
    if (key === "Enter") showMatch(matches.indexOf(picked) + (shiftKey ? -1 : 1));
  };

  let dragged = 0;
  view.onscroll = () => {
    if (view.offsetParent !== null) scroll = { left: view.scrollLeft, top: view.scrollTop };
  };
  view.onpointerdown = () => (dragged = 0);
  view.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return;
    dragged += Math.abs(movementX) + Math.abs(movementY);
    view.scrollBy(-movementX, -movementY);
  };
  root.addEventListener("click", ({ target }) => {
    if (dragged > LONGEST_CLICK) return;
    const box = target.closest("[data-stage]");
    pick(box?.dataset.stage);
    if (box?.classList.contains("signpost")) reveal(picked);
  });
  root.addEventListener("keydown", (pressed) => {
    if (pressed.key !== "Enter") return;
    pressed.preventDefault();
    pick(pressed.target.dataset.stage);
    byId("picked-play").focus();
  });
}
