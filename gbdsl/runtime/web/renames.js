// Finds what a save's stages and stats are called now, after the game has been edited.
// Each function changes the save in place. What none of them can place is left as it was.

// A contest's modifiers are kept as `CONTEST:+LABEL:LASTS`.
const MODIFIER = /^([^:]+:[-+]).*(:[^:]+)$/s;

/** The same but for a slip of the keys. A number is no slip: it may count volumes. */
function titlesAlike(one, other) {
  const [a, b] = [[...fold(one)], [...fold(other)]];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const slips = [a, b].map((letters) => letters.slice(head, letters.length - tail).join(""));
  return slips.every((slip) => /^\P{N}{0,2}$/u.test(slip));
}

/** Changes each seat's stats, at the stage's entry and now, as a Map. */
function changeStats(save, change) {
  for (const field of ["stats", "now"]) {
    save[field] = save[field].map((stats) => {
      const held = new Map(Object.entries(stats));
      return Object.fromEntries(change(held) ?? held);
    });
  }
}

/** By the author's `was`. */
function followFormerNames(rules, save) {
  const stage = (name) => presentName(name, rules.formerStages, rules.stages);
  save.start = stage(save.start);
  save.stage = stage(save.stage);
  save.visited = save.visited.map(stage);

  const values = new Set(rules.values);
  const present = (name, known) => presentName(name, rules.formerNames, known);
  const value = (held) => (typeof held === "string" ? present(held, values) : held);
  changeStats(save, (stats) =>
    [...stats].map(([name, held]) => [present(name, rules.stats), value(held)]),
  );

  const options = Object.entries(save.options).map(([written, held]) => {
    const [, seat, name] = /^(.*\.|)(.*)$/s.exec(written);
    return [seat + present(name, rules.settings), value(held)];
  });
  save.options = Object.fromEntries(options);
}

/** Names that the compiler makes, such as `hp:full`, begin with one of the author's. */
function presentName(name, former, known) {
  return known.has(name) ? name : name.replace(/^[^:]*/, (own) => former.get(own) ?? own);
}

/** An option that may be picked once is known by its logic and its place, then by its label. */
function followLabels(rules, save) {
  const moves = new Map();
  for (const [old, label] of Object.entries(save.labels)) {
    const known = rules.stats.get(old);
    if (known?.label === label) continue;
    // Its name is `once:ROUTINE:LOGIC:NUMBER`. If that is still known, its logic is too.
    const stem = `${old.replace(known ? /:[^:]*$/ : /(:[^:]*){1,2}$/, "")}:`;
    const isFree = (name) => save.labels[name] !== label && ![...moves.values()].includes(name);
    const found = [...rules.stats].find(
      ([name, stat]) => name.startsWith(stem) && stat.label === label && isFree(name),
    );
    if (found) moves.set(old, found[0]);
  }
  moveStats(rules, save, moves);
}

function moveStats(rules, save, moves) {
  changeStats(save, (stats) => {
    const held = [...moves.keys()]
      .filter((old) => stats.has(old))
      .map((old) => [old, stats.get(old)]);
    for (const [old, value] of held) {
      stats.delete(old);
      if (rules.stats.has(old)) stats.set(old, typeof value === "boolean" ? false : 0);
    }
    for (const [old, value] of held) stats.set(moves.get(old), value);
  });
}

/** Modifiers that differ only in their labels play alike, so one can take another's amount. */
function mergeModifiers(rules, save) {
  const kindOf = (name) => MODIFIER.exec(name)?.slice(1).join("");
  changeStats(save, (stats) => {
    for (const [old, amount] of [...stats]) {
      if (rules.stats.has(old) || !kindOf(old)) continue;
      const alike = [...rules.stats.keys()].filter((name) => kindOf(name) === kindOf(old));
      const name = alike.find((each) => !stats.has(each)) ?? alike[0];
      const had = stats.get(name) ?? 0;
      if (name && Number.isInteger(amount) && Number.isInteger(had)) {
        stats.set(name, had + amount);
        stats.delete(old);
      }
    }
  });
}

/**
 * Makes all the reader's choices again, from the start. If that leads to the same dice, stage and
 * stats, then whatever has another name was renamed.
 */
function followTranscript(rules, save, opening) {
  const play = retraced(new Play(rules, opening, null), save, opening.start);
  if (play === null) return;
  const { entry } = play;
  const stats = savedStats(play, entry.seats);
  const visited = [...play.visited].slice(0, entry.visited);
  if (entry.stage !== save.stage || String(entry.generator) !== save.generator) return;
  if (visited.length !== save.visited.length) return;

  const values = (seats, name) =>
    JSON.stringify(seats.map((each) => (Object.hasOwn(each, name) ? each[name] : null)));
  const same = (old, name) => values(save.stats, old) === values(stats, name);
  const held = new Set(save.stats.flatMap(Object.keys));
  if (save.visited.some((old, at) => rules.stages.has(old) && old !== visited[at])) return;
  if ([...held].some((name) => rules.stats.has(name) && !same(name, name))) return;

  const moves = new Map();
  const unclaimed = new Set([...rules.stats.keys()].filter((name) => !held.has(name)));
  for (const old of held) {
    const name = !rules.stats.has(old) && [...unclaimed].find((each) => same(old, each));
    if (name) {
      moves.set(old, name);
      unclaimed.delete(name);
    }
  }
  save.visited = visited;
  moveStats(rules, save, moves);
}

function retraced(play, save, start) {
  try {
    play.rules.setUp(play);
    play.begin(start);
    const fits = save.said.every(([kind, text]) => kind !== "choice" || chooseAsSaid(play, text));
    return fits ? play : null;
  } catch (fault) {
    if (fault instanceof PlayError) return null;
    throw fault;
  }
}

function chooseAsSaid(play, said) {
  const seat = play.chooser;
  const menu = play.menus.get(seat) ?? [];
  let choice = menu.find(({ label }) => play.chose(seat, label) === said);
  if (!choice && play.question?.kind === "riddle") {
    choice = findAnswer(play, seat, said.replace(play.chose(seat, ""), "")) ?? menu.at(-1);
  }
  if (choice) play.pick(choice, seat);
  return Boolean(choice);
}
