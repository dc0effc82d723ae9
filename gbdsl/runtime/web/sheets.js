// Character sheets as elements.

function barView({ label, value, low, full }, owner) {
  const share = Math.max(0, Math.min(1, (value - low) / Math.max(full - low, 1)));
  const track = element(
    "div",
    {
      class: `track ${share > 0.5 ? "high" : share > 0.25 ? "middle" : "low"}`,
      role: "meter",
      "aria-label": `${owner} ${unmarked(label)}`.trim(),
      "aria-valuemin": Math.min(low, value),
      "aria-valuemax": Math.max(full, value),
      "aria-valuenow": value,
      "aria-valuetext": `${value} / ${full}`,
    },
    element("div"),
  );
  track.firstChild.style.width = `${share * 100}%`;

  const figure = element(
    "span",
    { class: "figure", dir: "ltr" },
    String(value),
    element("small", {}, ` / ${full}`),
  );
  const caption = element(
    "div",
    { class: "caption", "aria-hidden": "true" },
    labelView(label),
    figure,
  );
  return element("div", { class: "bar" }, caption, track);
}

/** What is held, under the title of each group. */
function heldViews(lines, style) {
  const all = lines.filter((line) => line.style === style);
  return [...new Set(all.map(({ group }) => group))].flatMap((group) => {
    const held = all
      .filter((line) => line.value && line.group === group)
      .map(({ label, kind, text }) =>
        element("li", {}, labelView(label), kind === "number" && ` × ${text}`),
      );
    const heading = element("h3", {}, group ? labelView(group) : WORD(`${style}s`));
    if (held.length) return [heading, element("ul", {}, held)];
    const isPack = style === "item" && !group;
    return isPack ? [heading, element("p", { class: "none" }, WORD("nothing"))] : [];
  });
}

function sheetParts(lines, owner) {
  const stats = lines
    .filter(({ style }) => style === "stat" || style === "role")
    .map(({ label, text }) => {
      const value = element("dd", {}, element("bdi", {}, emphasised(text)));
      return element("div", {}, element("dt", {}, labelView(label)), value);
    });
  return [
    ...lines.filter(({ style }) => style === "bar").map((line) => barView(line, owner)),
    ...(stats.length ? [element("dl", {}, stats)] : []),
    ...["item", "codeword", "flag"].flatMap((style) => heldViews(lines, style)),
  ];
}

/** A player's team, if any team has several players, and whether they are out. */
function marksOf(play, seat) {
  const teams = play.rules.teams(play).slice(0, play.players);
  const hasTeams = new Set(teams).size < teams.length;
  const marks = [
    hasTeams && seat > 0 && WORD("team", { number: teams[seat - 1] }),
    play.seats[seat][":out"] && WORD("out"),
  ];
  return marks.filter(Boolean).flatMap((mark) => [" ", element("small", { class: "mark" }, mark)]);
}

/** A card for each seat that has something to show, and one for what is shared. */
function sheetViews(game, barsOnly) {
  const { play } = game;
  const { players, names } = play;
  const seats = [...Array.from({ length: players }, (_, place) => place + 1), 0];
  return seats.flatMap((seat) => {
    const lines = game.sheet(seat).filter(({ style }) => !barsOnly || style === "bar");
    const owner = seat && players > 1 ? names[seat] : "";
    const name = owner || (seat && RULES.hero ? names[seat] : WORD(seat ? "sheet" : "shared"));
    const [parts, marks] = [sheetParts(lines, owner), marksOf(play, seat)];
    if (parts.length === 0 && (barsOnly || marks.length === 0)) return [];

    const card = element("section", { class: "card" });
    card.append(element("h2", {}, element("bdi", {}, name), marks), ...parts);
    card.classList.toggle("named", Boolean(owner));
    card.classList.toggle("active", Boolean(owner) && seat === game.player);
    card.classList.toggle("out", Boolean(play.seats[seat][":out"]));
    return [card];
  });
}
