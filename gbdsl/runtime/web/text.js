// Turns a game's text into elements. An author's text only ever becomes text nodes.

const EMPHASIS = { "\x01": "em", "\x03": "strong" };
const DICE_AND_RESULT = new RegExp(
  `(\\b[0-9]*(?:d|${asPattern(RULES.phrase("die"))})[0-9%F[]\\S*) (-?[0-9]+(?:, -?[0-9]+\\b)*)`,
);

const RIGHT_TO_LEFT = "\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{1e800}-\\u{1efff}";
const LETTERS = {
  rtl: new RegExp(`(?=\\p{L})[${RIGHT_TO_LEFT}]`, "gu"),
  ltr: new RegExp(`(?![${RIGHT_TO_LEFT}])\\p{L}`, "gu"),
};
// What runs against a line of each direction: a name or a label, and dice or a signed number.
const AGAINST = {
  ltr: new RegExp(`([${RIGHT_TO_LEFT}]+(?: [${RIGHT_TO_LEFT}]+)*)`, "u"),
  rtl: /([-+]?[0-9A-Za-z][0-9A-Za-z%]*(?: [A-Za-z]+)*)/,
};
// A book in Arabic may have nothing but the English phrases for its rolls.
const WORDING_DIRECTION = directionOf(RULES.phrase("rolled", { dice: "" }));

function asPattern(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

function emphasised(marked) {
  const open = [document.createDocumentFragment()];
  for (const piece of marked.split(/([\x01-\x04])/)) {
    if (Object.hasOwn(EMPHASIS, piece))
      open.push(open.at(-1).appendChild(element(EMPHASIS[piece])));
    else if (!/^[\x02\x04]$/.test(piece)) open.at(-1).append(piece);
    else if (open.length > 1) open.pop();
  }
  return open[0];
}

/** That of most of the letters. The first one would mislead where a line opens with a name. */
function directionOf(text) {
  const [rtl, ltr] = [LETTERS.rtl, LETTERS.ltr].map((each) => text.match(each)?.length ?? 0);
  return rtl === ltr ? document.dir : rtl > ltr ? "rtl" : "ltr";
}

/** Keeps whatever the pattern's one group finds from disturbing the order of the text around it. */
function isolate(parent, pattern) {
  for (const node of [...parent.childNodes]) {
    if (node.nodeType !== Node.TEXT_NODE) isolate(node, pattern);
    else if (pattern.test(node.data)) {
      const pieces = node.data.split(pattern);
      node.replaceWith(...pieces.map((piece, at) => (at % 2 ? element("bdi", {}, piece) : piece)));
    }
  }
  return parent;
}

/** An author's text, in its own direction. Players' names may run the other way. */
function authorsText(tag, attributes, marked, names = []) {
  const dir = directionOf(names.reduce((rest, name) => rest.replaceAll(name, ""), marked));
  const made = element(tag, { ...attributes, dir }, emphasised(marked));
  const foreign = names.filter((name) => directionOf(name) !== dir).map(asPattern);
  return foreign.length ? isolate(made, new RegExp(`(${foreign.join("|")})`)) : made;
}

function labelView(marked, names) {
  return authorsText("bdi", {}, marked, names);
}

/** One of gbdsl's own phrases, with whatever was filled into it. */
function phraseView(...pieces) {
  return isolate(element("bdi", { dir: WORDING_DIRECTION }, ...pieces), AGAINST[WORDING_DIRECTION]);
}

/** A roll's line, with what each term showed drawn as a die, and the sum in bold. */
function rollView(text) {
  const [, terms, equals, sum] = /^(.*?)(?:( = )(-?[0-9]+))?$/s.exec(unmarked(text));
  const pieces = terms.split(DICE_AND_RESULT).flatMap((piece, place) => {
    if (place % 3 !== 2) return piece;
    const faces = piece.split(", ").map((face) => element("b", { class: "die" }, face));
    return faces.flatMap((face) => [" ", face]);
  });
  return phraseView(pieces, equals, sum && element("b", {}, sum));
}

/** Who chose what. The line is taken apart by the phrase that made it. */
function chosenView(text, play, names) {
  const readings = names.flatMap((name, place) => {
    const [before, after = ""] = play.chose(place + 1, "\0").split("\0");
    const fits = text.startsWith(before) && text.endsWith(after);
    return fits ? [[name, text.slice(before.length, text.length - after.length)]] : [];
  });
  const [name, label] = readings.sort((a, b) => a[1].length - b[1].length)[0] ?? ["", text];
  const who = name && names.length > 1 && [element("bdi", {}, name), ": "];
  return element("span", {}, who, labelView(label, names));
}

function playersNames(play) {
  return play.names.slice(1, play.players + 1);
}

function lineView([kind, text, picture], play) {
  const names = playersNames(play);
  const paragraph = (style, content) => element("p", { class: style }, content);
  if (kind === "title") return authorsText("h2", {}, text, names);
  if (kind === "roll" || kind === "aside") return paragraph("roll", rollView(text));
  if (kind === "choice") return paragraph(kind, chosenView(text, play, names));
  if (["change", "notice", "ending"].includes(kind)) {
    return paragraph(kind, phraseView(emphasised(text)));
  }
  if (PICTURES.has(picture)) {
    return element("img", { src: PICTURES.get(picture), alt: unmarked(text) });
  }
  return authorsText("p", { class: kind }, text, names);
}
