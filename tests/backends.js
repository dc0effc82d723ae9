// The JavaScript half of backends.py: reads jobs as JSON, and prints their records.

const fs = require("fs");

function record({ Game, RULES, PlayError, Refusal }, run) {
  const faces = [...(run.dice ?? [])];
  const dice = run.dice && (() => faces.shift() ?? 0);
  const menus = [];
  let game;
  let error = null;
  try {
    game =
      "save" in run ? Game.load(RULES, run.save) : Game.start(RULES, { seed: 1, ...run, dice });
    for (const pick of [...(run.choices ?? []), ...Array(run.wander ?? 0).fill(null)]) {
      if (pick === null && game.over) break;
      const turn = menus.push([`p${game.player}`, game.choices.map(({ label }) => label)]);
      const named = game.choices.findIndex(
        ({ label, command }) => pick === label || pick === command,
      );
      if (pick === null) game.choose(((turn * turn * 7919) % 10007) % game.choices.length);
      else if (typeof pick === "string" && (game.question || named < 0)) game.answer(pick);
      else game.choose(typeof pick === "number" ? pick : named);
    }
  } catch (fault) {
    if (fault instanceof Refusal) return { refused: fault.message };
    if (!(fault instanceof PlayError)) throw fault;
    game = fault.game;
    error = [fault.code, fault.file, fault.line, fault.message];
  }

  const sheet = Array.from({ length: game.play.players + 1 }, (_, seat) =>
    game.sheet(seat).map(({ name, text }) => [seat ? `p${seat}.${name}` : name, text]),
  );
  return {
    menus,
    transcript: game.transcript,
    text: game.text,
    over: game.over,
    ending: game.play.ending,
    winners: game.play.winners.map((seat) => `p${seat}`).sort(),
    error,
    sheet: Object.fromEntries(sheet.flat()),
    dice_left: faces,
    save: JSON.parse(game.save()),
  };
}

const records = JSON.parse(fs.readFileSync(0, "utf8")).map(([script, runs]) => {
  const compiled = new Function(`${script}\nreturn { Game, RULES, PlayError, Refusal };`)();
  return runs.map((run) => record(compiled, run));
});
process.stdout.write(JSON.stringify(records));
