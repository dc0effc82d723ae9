// The format of a saved game, which the Python player reads and writes too.

const SAVE_FORMAT = "gbdsl-save";
const SAVE_VERSION = 2;
const LEVELS = ["easy", "strong"];

/** What a save of version 1 does not say. An empty `now` is never compared. */
const newInVersion2 = () => ({ id: "", computers: {}, labels: {}, now: [], ending: "" });

const isText = (value) =>
  typeof value === "string" && !/[\x00\x05-\x08\x0b-\x1f\x7f-\x9f\p{Cs}]/u.test(value);
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isBits = (value) => isText(value) && /^[0-9]{1,20}$/.test(value) && BigInt(value) <= MASK;
const listOf = (fits) => (value) => Array.isArray(value) && value.every(fits);
const recordOf = (fits) => (value) =>
  isRecord(value) && Object.keys(value).every(isText) && Object.values(value).every(fits);
const isLine = (line) =>
  Array.isArray(line) &&
  line.length === 3 &&
  LINE_KINDS.has(line[0]) &&
  isText(line[1]) &&
  isText(line[2] || "");
const isInput = (given) =>
  isRecord(given)
    ? isCount(given.index) && isCount(given.seat) && isText(given.typed ?? "")
    : isCount(given) || isLine(given);
const areStats = listOf(
  recordOf((value) => Number.isInteger(value) || typeof value === "boolean" || isText(value)),
);

const SAVE_FIELDS = {
  game: isText,
  id: isText,
  edition: isText,
  seed: isBits,
  options: recordOf(isText),
  names: listOf(isText),
  computers: recordOf((level) => LEVELS.includes(level)),
  start: isText,
  stage: isText,
  logic: isText,
  generator: isBits,
  stats: (value) => areStats(value) && value.length > 1,
  labels: recordOf(isText),
  visited: listOf(isText),
  said: listOf(isLine),
  read: isCount,
  chosen: isCount,
  inputs: listOf(isInput),
  faces: listOf((face) => isCount(face) && face > 0),
  now: areStats,
  ending: isText,
};

function saveRefusal(rules, key, blanks) {
  return new Refusal(rules.phrase(key, blanks));
}

function writeSave(opening, play, computers) {
  const { rules, entry } = play;
  const stats = savedStats(play, entry.seats);
  const now = savedStats(play, play.seats);
  return JSON.stringify({
    format: SAVE_FORMAT,
    version: SAVE_VERSION,
    game: rules.title,
    id: rules.identity,
    edition: rules.edition,
    seed: String(opening.seed),
    options: writtenSettings(rules, play.settings),
    names: opening.names,
    computers: Object.fromEntries(Object.entries(computers).sort()),
    start: opening.start,
    stage: entry.stage,
    logic: rules.stages.get(entry.stage).logic,
    generator: String(entry.generator),
    stats,
    labels: optionLabels(rules, [...stats, ...now]),
    visited: [...play.visited].slice(0, entry.visited),
    said: play.lines.slice(0, entry.lines),
    read: entry.read,
    chosen: entry.chosen,
    inputs: entry.inputs,
    faces: entry.faces,
    now,
    ending: play.ending ?? "",
  });
}

function savedStats(play, seats) {
  const saved = ([name, value]) => {
    const { kind } = play.rules.stats.get(name);
    if (kind === "named") return [name, play.rules.values[value] ?? value];
    return [name, kind === "truth" ? Boolean(value) : value];
  };
  return seats
    .slice(0, play.players + 1)
    .map((stats) => Object.fromEntries(Object.entries(stats).map(saved)));
}

const isOptionFlag = (name) => /^(once|cooldown):/.test(name);

/** The label of each option that has been used, and of those with the same logic beside it. */
function optionLabels(rules, seats) {
  const logicOf = (name) => name.slice(0, name.lastIndexOf(":"));
  const flags = [...rules.stats.keys()].filter(isOptionFlag);
  const used = new Set(flags.filter((name) => seats.some((each) => each[name])).map(logicOf));
  const kept = flags.filter((name) => used.has(logicOf(name)));
  return Object.fromEntries(kept.map((name) => [name, rules.stats.get(name).label]));
}

/** Null for what is not JSON. */
function readJson(text) {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ""));
  } catch {
    return null;
  }
}

/** A save of any version, with the fields of the newest, each of the right shape. */
function readSave(rules, text) {
  const save = readJson(text);
  const damaged = (part) => saveRefusal(rules, "save_damaged", { part });
  if (save?.format !== SAVE_FORMAT) throw saveRefusal(rules, "save_unreadable");
  if (!Number.isInteger(save.version)) throw damaged("version");
  if (save.version === 1) {
    Object.assign(save, newInVersion2());
  } else if (save.version !== SAVE_VERSION) {
    throw saveRefusal(rules, "save_version", { version: save.version, known: SAVE_VERSION });
  }

  for (const [name, fits] of Object.entries(SAVE_FIELDS)) {
    if (!fits(save[name])) throw damaged(name);
  }
  if (save.read > save.said.length) throw damaged("read");
  return save;
}
