// The games that the browser keeps. Each has a key of its own, so that none can replace another.
// All the books on a site share one storage, so each record says which book wrote it.

const RECORD_KEY = "gbdsl-game:";
const RECORD_VERSION = 1;
// Release 1 kept one game for each title. Those keys are read, and never written.
const RELEASE_1_KEY = "gbdsl:";
const MARK_KEY = "gbdsl-mark:";
const MOST_KEPT = 12;
const STAGES_SAMPLED = 24;

// How sure it is that a record is of this book, in this edition or another.
const [FOREIGN, FROM_RELEASE_1, REWRITTEN, MOVED, OWN] = [0, 1, 2, 3, 4];

// The preview, if the page is shown in it.
const HOST = window.frameElement?.previewHost;

/** Storage may be switched off or full. Play goes on without it. */
const store = {
  use(action, otherwise) {
    try {
      return action(HOST?.storage ?? localStorage);
    } catch {
      return otherwise;
    }
  },
  get: (key) => store.use((storage) => storage.getItem(key), null),
  set: (key, value) => store.use((storage) => storage.setItem(key, value) ?? true, false),
  remove: (key) => store.use((storage) => storage.removeItem(key)),
  // The preview keeps a single game.
  keys: () => (HOST ? [RECORD_KEY] : store.use(Object.keys, [])),
};

const STAGE_LOGIC = new Set([...RULES.stages.values()].map(({ logic }) => logic));
const BOOK = {
  id: RULES.identity,
  title: RULES.title,
  build: RULES.build,
  address: location.pathname,
  sample: [...STAGE_LOGIC].sort().slice(0, STAGES_SAMPLED),
};

function kinship(book) {
  if (HOST) return OWN;
  const sameTitle = titlesAlike(book.title, BOOK.title);
  if (!book.sample) return sameTitle ? FROM_RELEASE_1 : FOREIGN;
  if (book.build !== BOOK.build) return FOREIGN;
  if (book.id && BOOK.id) return book.id === BOOK.id ? OWN : FOREIGN;

  const unchanged = book.sample.filter((logic) => STAGE_LOGIC.has(logic));
  const sameStages = 3 * unchanged.length >= book.sample.length;
  if (book.address === BOOK.address) return sameStages ? OWN : sameTitle ? REWRITTEN : FOREIGN;
  return sameStages && sameTitle ? MOVED : FOREIGN;
}

function readRecord(key) {
  const text = store.get(key);
  if (text === null) return null;
  if (key.startsWith(RECORD_KEY)) {
    const record = readJson(text);
    const { book, save } = record ?? {};
    const fits = isText(book?.title) && Array.isArray(book.sample) && typeof save === "string";
    return fits ? { ...record, key } : null;
  }
  if (!key.startsWith(RELEASE_1_KEY) || key.endsWith(":path")) return null;

  const isSetAside = key.endsWith(":unreadable");
  const title = key.slice(RELEASE_1_KEY.length).replace(/:unreadable$/, "");
  const { origin, picks, computers } = readJson(store.get(`${key}:path`) ?? "") ?? {};
  const seats = Array.isArray(computers) ? computers.filter(isCount) : [];
  const easy = Object.fromEntries(seats.map((seat) => [`p${seat}`, "easy"]));
  const time = isSetAside ? -1 : 0;
  return { key, book: { title }, time, save: text, origin, picks, computers: easy };
}

function allRecords() {
  return store.keys().map(readRecord).filter(Boolean);
}

/** This book's games, with the one to go on with first. */
function keptGames() {
  return allRecords()
    .map((record) => ({ ...record, kinship: kinship(record.book) }))
    .filter((record) => record.kinship !== FOREIGN)
    .sort((a, b) => b.kinship - a.kinship || b.time - a.time);
}

/** A game that cannot go on is marked "unfit" until the reader has answered, and then "seen". */
const marks = {
  get: ({ key }) => store.get(MARK_KEY + key),
  set: ({ key }, mark) => store.set(MARK_KEY + key, mark),
};

function forget({ key }) {
  for (const each of [key, `${key}:path`, MARK_KEY + key]) store.remove(each);
}

/** Where one playthrough is kept. */
class Slot {
  #written;

  /** A slot for a new game. Games that were left long ago make room, but none that is marked. */
  static fresh() {
    const left = keptGames().filter((record) => record.kinship === OWN && !marks.get(record));
    left.slice(MOST_KEPT - 1).forEach(forget);
    const name = HOST ? "" : Date.now().toString(36) + Math.random().toString(36).slice(2);
    return new Slot({ key: RECORD_KEY + name, save: null });
  }

  constructor({ key, save }) {
    this.key = key;
    this.#written = save;
  }

  /** The record, if another tab has played on since this one last did. */
  get newer() {
    const record = HOST ? null : readRecord(this.key);
    return record && record.save !== this.#written ? record : null;
  }

  /** Whether the browser took it. */
  keep(playthrough) {
    const record = { version: RECORD_VERSION, book: BOOK, time: Date.now(), ...playthrough.record };
    const isKept = store.set(this.key, JSON.stringify(record));
    if (isKept) this.#written = record.save;
    return isKept;
  }
}
