// The random numbers behind every roll, and the dice that use them.

const MASK = 2n ** 64n - 1n;

class SplitMix64 {
  constructor(seed) {
    this.state = seed & MASK;
  }

  /** One of 1 to `sides`, all equally likely. */
  roll(sides) {
    const size = BigInt(sides);
    for (;;) {
      const bits = this.#next();
      const face = bits % size;
      // A last, incomplete run of faces would favour the low ones.
      if (bits - face + size <= MASK + 1n) return Number(face) + 1;
    }
  }

  /** Another generator, which leaves this one as it is and gives nothing of it away. */
  branch(number) {
    return new SplitMix64(new SplitMix64(~this.state).#next() + 1n + BigInt(number));
  }

  #next() {
    let bits = (this.state = (this.state + 0x9e3779b97f4a7c15n) & MASK);
    bits = ((bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n) & MASK;
    bits = ((bits ^ (bits >> 27n)) * 0x94d049bb133111ebn) & MASK;
    return bits ^ (bits >> 31n);
  }
}

/** The highest face that succeeds, and the die: 60% is 60 or less on a d100. */
function chanceDie(hits, outOf) {
  while (outOf > 100 && outOf % 10 === 0 && hits % 10 === 0) {
    hits /= 10;
    outOf /= 10;
  }
  return [hits, outOf];
}

/** What each die shows. Its faces are listed, or run up from `lowest`. */
function throwDice(die, count, roll) {
  const faceOf = (side) => (die.faces ? die.faces[side - 1] : die.lowest + side - 1);
  const shown = [];
  for (let thrown = 0; thrown < count; thrown++) {
    let face = faceOf(roll(die.sides));
    let total = face;
    for (let depth = 0; depth < die.explode && face === faceOf(die.sides); depth++) {
      face = faceOf(roll(die.sides));
      total += face;
    }
    shown.push(total);
  }
  return shown;
}

/** A die whose number of sides is worked out in play. */
function plainDie(notation) {
  const sides = Number(notation.slice(1));
  return { sides, lowest: 1, faces: null, explode: 0, keep: null, drop: 0, success: null };
}

/** How many of `count` dice are read. */
function keptDice(die, count) {
  return Math.max(0, Math.min(count - die.drop, die.keep ?? count));
}

function readDice(die, shown) {
  if (die.keep !== null || die.drop) {
    const sorted = [...shown].sort((a, b) => (die.keepLowest ? a - b : b - a));
    shown = sorted.slice(0, keptDice(die, shown.length));
  }
  if (die.success !== null) return shown.filter((face) => face >= die.success).length;
  return shown.reduce((sum, face) => sum + face, 0);
}
