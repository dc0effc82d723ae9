// The strong computer player: it plays by a policy that gbdsl has learned for the game.
// `strong.py` explains the policy and these numbers, and the two must pick alike.

const WEIGHT_UNIT = 1 / 1024;
const RANKS = 16;
const REPEAT_COST = 1 / 2048;
const STEEP_REPEATS = 512;
const FINEST_ROLL = 1000000;

/**
 * It remembers its picks in each game, so as to get out of loops. Its answers are about
 * `play.menus.get(seat)`, and are null at a choice that it has no policy for.
 */
class StrongPlayer {
  #skill;
  #repeats = new WeakMap();

  constructor(skill) {
    this.#skill = JSON.parse(skill);
  }

  /** Whether it was learned for these settings. With others it plays less well. */
  fits(play) {
    const [options, presets] = this.#skill.settings.map(Object.entries);
    return (
      options.every(([name, value]) => Number(play.options[name]) === value) &&
      presets.every(([name, value]) => Number(play.settings.presets.get(name)) === value) &&
      presets.length === play.settings.presets.size
    );
  }

  /** Its own guess at the chance to win after each option. */
  chances(play, seat) {
    const key = this.#keyOf(play, seat);
    if (key === undefined) return null;
    const policy = this.#skill.choices[key];
    const scores = optionScores(policy, inputValues(policy, play, seat), onOffer(play, seat));
    return scores.map(chanceOf);
  }

  pick(play, seat, roll) {
    const offered = onOffer(play, seat);
    if (offered.length === 1) return 0;
    const key = this.#keyOf(play, seat);
    if (key === undefined) return null;

    const policy = this.#skill.choices[key];
    const values = inputValues(policy, play, seat);
    const scores = optionScores(policy, values, offered);
    const temperature = policy.temperature * WEIGHT_UNIT;
    if (temperature) {
      const highest = Math.max(...scores);
      const mix = scores.map((score) => Math.exp((score - highest) / temperature));
      return pickByWeight(mix, roll);
    }

    const places = policy.tables.flatMap(([axes]) =>
      axes.map(([input, knots]) => placeAmong(knots, values[input])),
    );
    const situation = `${key}/${places}`;
    const repeats = this.#repeats.get(play) ?? new Map();
    this.#repeats.set(play, repeats);
    const times = offered.map((option) => repeats.get(`${situation}/${option}`) ?? 0);
    const leanings = scores.map((score, at) => chanceOf(score) - repeatCost(times[at]));
    const best = leanings.indexOf(Math.max(...leanings));
    repeats.set(`${situation}/${offered[best]}`, times[best] + 1);
    return best;
  }

  /** A rule that the engine did not copy to its callers is known by its own frames alone. */
  #keyOf(play, seat) {
    const numbers = play.framesOf(seat).map(([number]) => number);
    const keys = [
      [seat, play.entry.stage, ...numbers],
      ...numbers.map((_, at) => [seat, "", ...numbers.slice(at)]),
    ];
    return keys.map((parts) => parts.join(" ")).find((key) => key in this.#skill.choices);
  }
}

function pickByWeight(weights, roll) {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let left = ((roll(FINEST_ROLL) - 0.5) / FINEST_ROLL) * total;
  const position = weights.findIndex((weight) => (left -= weight) < 0);
  return position < 0 ? weights.length - 1 : position;
}

function chanceOf(score) {
  return (1 + Math.tanh(score / 2)) / 2;
}

function repeatCost(times) {
  return REPEAT_COST * Math.min(times * times, STEEP_REPEATS + times);
}

function onOffer(play, seat) {
  return play.menus.get(seat).map((choice) => choice.index);
}

function inputValues(policy, play, seat) {
  const frames = new Map(play.framesOf(seat));
  return policy.inputs.map(([kind, name, place]) => {
    if (kind === "variable") return Number(play.seats[place][name]);
    return Number(kind === "local" ? frames.get(name)[place] : play.visited.has(name));
  });
}

function placeAmong(knots, value) {
  return Math.max(knots.filter((knot) => knot <= value).length - 1, 0);
}

/** Between knots, these are the corners of the simplex that the values lie in. */
function rowShares(axes, values) {
  const between = [];
  let [row, stride] = [0, 1];
  for (const [input, knots] of [...axes].reverse()) {
    const value = values[input];
    const place = placeAmong(knots, value);
    row += stride * place;
    if (knots[0] < value && value < knots.at(-1)) {
      between.push([(value - knots[place]) / (knots[place + 1] - knots[place]), stride]);
    }
    stride *= knots.length;
  }

  const shares = [];
  let left = 1;
  for (const [part, step] of between.sort(([one], [other]) => other - one)) {
    shares.push([row, left - part]);
    [row, left] = [row + step, part];
  }
  return [...shares, [row, left]];
}

function optionScores(policy, values, offered) {
  const { width, columns, biases } = policy;
  const totals = new Array(width).fill(0);
  for (const [axes, weights] of policy.tables) {
    for (const [row, share] of rowShares(axes, values)) {
      for (let at = 0; at < width; at++) totals[at] += share * weights[row * width + at];
    }
  }

  const [first, end] = policy.ranked;
  const ranked = offered.filter((option) => option >= first && option < end);
  const ranks = new Map(ranked.map((option, place) => [option, rankOf(place, ranked.length)]));
  return offered.map((option) => {
    const forRank = ranks.has(option) ? totals[width - RANKS + ranks.get(option)] : 0;
    return (totals[0] + totals[columns[option]] + biases[option] + forRank) * WEIGHT_UNIT;
  });
}

/** The lowest and the highest number on offer each have a rank to themselves. */
function rankOf(place, count) {
  if (place === count - 1) return RANKS - 1;
  return place ? 1 + Math.floor((place * (RANKS - 2)) / (count - 1)) : 0;
}
