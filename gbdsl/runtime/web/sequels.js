// Begins a book with what a finished game of the book before it hands on.

function isOfPrequel({ prequel, title }, save) {
  if (prequel === null) return false;
  if (save.id && prequel.identity) return save.id === prequel.identity;
  return save.game === prequel.title && save.game !== title;
}

/** The settings that the save fills, and what it holds that this book cannot take. */
function handedOn(rules, save) {
  if (!isOfPrequel(rules, save)) throw saveRefusal(rules, "save_other_game", { game: save.game });
  const { title: game, endings, carried, flag } = rules.prequel;
  if (save.version === 1) throw saveRefusal(rules, "prequel_old_save", { game });
  if (!save.ending) throw saveRefusal(rules, "prequel_unfinished", { game });
  if (!endings.includes(save.ending)) throw saveRefusal(rules, "prequel_wrong_ending", { game });

  const options = [[flag, "true"]];
  const lost = [];
  save.now.forEach((stats, seat) => {
    for (const name of carried.filter((each) => Object.hasOwn(stats, each))) {
      const key = seat ? `p${seat}.${name}` : name;
      const { kind } = rules.settings.get(name);
      const isPlain = typeof stats[name] === "string" || kind === "named";
      const written = isPlain ? String(stats[name]) : writeValue(kind, [], Number(stats[name]));
      if (isSetting(rules, key, written)) options.push([key, written]);
      else lost.push(`${name} = ${written}`);
    }
  });
  return [Object.fromEntries(options), lost];
}
