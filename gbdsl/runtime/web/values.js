// Values, settings and phrases. The files of the runtime follow the Python ones of the same name.

const LARGEST = Number.MAX_SAFE_INTEGER;
const PERCENT_PLACES = 10;
const STEP_LIMIT = 1_000_000;
const LONGEST_NAME = 40;
const SHORT_KINDS = new Set(["note", "roll", "change", "aside"]);
const LINE_KINDS = new Set([
  ...SHORT_KINDS,
  "title",
  "prose",
  "picture",
  "question",
  "choice",
  "ending",
  "notice",
]);

/** Something that was asked for cannot be done. The message is for the player. */
class Refusal extends Error {}

class PlayError extends Error {
  constructor(code, file, line, message) {
    super(message);
    Object.assign(this, { code, file, line, game: null });
  }
}

function phrases(words) {
  return (key, blanks = {}) =>
    words[key].replace(/\{([a-z_]+)\}/g, (whole, name) =>
      Object.hasOwn(blanks, name) ? blanks[name] : whole,
    );
}

function unmarked(text) {
  return text.replace(/[\x01-\x04]/g, "");
}

function asText(lines) {
  const pieces = [];
  let afterShort = false;
  for (const [kind, text] of lines) {
    const short = SHORT_KINDS.has(kind);
    pieces.push(short && afterShort ? "\n" : "\n\n", text);
    afterShort = short;
  }
  return unmarked(pieces.slice(1).join(""));
}

/** The form in which names are compared. */
function fold(name) {
  const cased = name.normalize("NFD").toLowerCase().toUpperCase().toLowerCase();
  return cased.replaceAll("ς", "σ").normalize();
}

/** The form in which a riddle's answers are compared: no case, spaces or punctuation. */
function foldAnswer(typed) {
  const text = fold(typed.normalize("NFKC")).trim().replaceAll("\u2212", "-");
  const kept = text.replace(/[^\p{L}\p{M}\p{N}\p{S}]/gu, "");
  if (!/^[0-9]+$/.test(kept)) return kept;
  return (/^-\s*0*[1-9]/.test(text) ? "-" : "") + kept.replace(/^0+(?=.)/, "");
}

function signed(number) {
  return number < 0 ? String(number) : `+${number}`;
}

function writeValue(kind, values, number) {
  if (kind === "percent") {
    const digits = String(Math.abs(number)).padStart(PERCENT_PLACES + 1, "0");
    const places = digits.slice(-PERCENT_PLACES).replace(/0+$/, "");
    return `${number < 0 ? "-" : ""}${digits.slice(0, -PERCENT_PLACES)}${places && "."}${places}%`;
  }
  if (kind === "truth") return number ? "true" : "false";
  if (kind === "named") return values[number];
  if (kind === "player") return number ? `p${number}` : "nobody";
  return String(number);
}

/** The number that a text stands for, or null if the setting cannot have that value. */
function readValue(setting, values, written) {
  const text = String(written).trim().replace("\u2212", "-");
  let number = null;
  if (setting.kind === "number") {
    if (/^[-+]?[0-9]{1,20}$/.test(text)) number = Number(text);
  } else if (setting.kind === "percent") {
    const found = /^(-?[0-9]{1,3})(?:\.([0-9]{1,10}))?\s*%$/.exec(text);
    if (found) number = Number(found[1] + (found[2] ?? "").padEnd(PERCENT_PLACES, "0"));
  } else {
    const allowed = setting.kind === "truth" ? [0, 1] : setting.values;
    number = allowed.find((each) => writeValue(setting.kind, values, each) === text) ?? null;
  }
  return number !== null && setting.low <= number && number <= setting.high ? number : null;
}

/** Options by name, and starting values by `NAME` or `p1.NAME`. */
function readSettings(rules, given) {
  const options = Object.create(null);
  const presets = new Map();
  for (const setting of rules.settings.values()) {
    if (setting.scope === "option") options[setting.name] = setting.default;
  }
  for (const [key, value] of Object.entries(given)) {
    const [, seat, name] = /^(p[1-8]\.)?(.*)$/s.exec(key);
    const setting = rules.settings.get(name);
    const known = setting && (!seat || setting.scope === "player");
    const number = known ? readValue(setting, rules.values, value) : null;
    if (number === null) {
      throw new Refusal(rules.phrase("bad_setting", { name: setting?.label || key, value }));
    }
    if (setting.scope === "option") options[name] = number;
    else presets.set(key, number);
  }
  return { options, presets };
}

function isSetting(rules, key, value) {
  try {
    return Boolean(readSettings(rules, Object.fromEntries([[key, value]])));
  } catch (fault) {
    if (fault instanceof Refusal) return false;
    throw fault;
  }
}

function writtenSettings(rules, { options, presets }) {
  const written = [...Object.entries(options), ...presets].map(([key, number]) => {
    const setting = rules.settings.get(key.replace(/^p[1-8]\./, ""));
    return [key, writeValue(setting.kind, rules.values, number)];
  });
  return Object.fromEntries(written);
}

function tidyNames(rules, names) {
  const tidy = names.map((name) =>
    name
      .trim()
      .replace(/\s+/g, " ")
      .replace(/^[@ ]+/, ""),
  );
  const unfit = (name) => !name || [...name].length > LONGEST_NAME || /[\p{Cc}\p{Cs}]/u.test(name);
  if (tidy.some(unfit)) throw new Refusal(rules.phrase("bad_name", { most: LONGEST_NAME }));
  return tidy;
}
