// Replays games beside the page's strong player, and prints what it would pick at each choice.

const [script, games] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const { Game, RULES, StrongPlayer } = new Function(
  `${script}\nreturn { Game, RULES, StrongPlayer };`,
)();

const player = new StrongPlayer(RULES.skill);
const advice = games.map(([dice, picks]) => {
  const { play } = Game.start(RULES, { seed: 1, dice: () => dice.shift() ?? 1 });
  return picks.map((pick) => {
    const [seat] = play.menus.keys();
    const found = [player.pick(play, seat, (sides) => sides / 2), player.chances(play, seat)];
    play.pick(play.menus.get(seat)[pick], seat);
    return [...found, player.fits(play)];
  });
});
process.stdout.write(JSON.stringify(advice));
