// What the menu lists: who plays each seat, and the other games that the browser keeps.

/** The levels that this page can play at, with their names. */
function levelOptions(level) {
  const levels = LEVELS.filter((each) => each === "easy" || each === level || RULES.skill);
  return levels.map((value) =>
    element("option", { value, selected: value === level }, WORD(`level_${value}`)),
  );
}

function seatViews(game, onChange) {
  if (game.play.players === 1) return [];
  return playersNames(game.play).map((name, place) => {
    const seat = `p${place + 1}`;
    const person = element("option", { value: "" }, WORD("person"));
    const options = levelOptions(game.computers[seat]);
    const select = element("select", { "aria-label": name }, person, options);
    select.addEventListener("change", () => onChange(seat, select.value));
    return element("div", { class: "field" }, element("bdi", {}, name), select);
  });
}

/** Where a kept game stands, and when it was last played. */
function describeKept({ save, time }) {
  const { said, chosen, inputs, ending } = readJson(save) ?? {};
  const since = Array.isArray(inputs) ? inputs.filter((given) => !isLine(given)).length : 0;
  const titles = listOf(isLine)(said) ? said.filter(([kind]) => kind === "title") : [];
  const when = { dateStyle: "medium", timeStyle: "short" };
  const parts = [
    time > 0 && new Date(time).toLocaleString(undefined, when),
    ending ? WORD("finished") : titles.length && unmarked(titles.at(-1)[1]),
    isCount(chosen) && WORD("choices_made", { count: chosen + since }),
  ];
  return parts.filter(Boolean).join(" · ") || WORD("earlier_game");
}

function keptViews(records, { onResume, onDownload, onForget }) {
  const views = records.map((record) => {
    const actions = [
      button(WORD("go_on"), () => onResume(record)),
      button(WORD("to_file"), () => onDownload(record)),
      button(WORD("forget"), () => confirm(WORD("really_forget")) && onForget(record)),
    ];
    const row = element("div", { class: "row" }, actions);
    return element("div", { class: "kept" }, phraseView(describeKept(record)), row);
  });
  return views.length ? [element("h3", {}, WORD("kept_games")), ...views] : [];
}

function download(save) {
  const name = RULES.title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "");
  const href = URL.createObjectURL(new Blob([save], { type: "application/octet-stream" }));
  element("a", { href, download: `${name.slice(0, 60) || "game"}.save` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
