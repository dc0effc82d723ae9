// What is put to a player, and how a typed answer is matched with it.

const LONGEST_ANSWER = 200;

/** Each run of numbers as one list, and each other choice as a list of its own. */
function grouped(choices) {
  const groups = [];
  for (const choice of choices) {
    if (choice.run !== null && groups.at(-1)?.[0].run === choice.run) groups.at(-1).push(choice);
    else groups.push([choice]);
  }
  return groups;
}

function tidyTyped(typed) {
  const short = [...typed].slice(0, LONGEST_ANSWER).join("");
  return short.replace(/[\p{Cc}\p{Cs}\s]+/gu, " ").trim();
}

function howToAnswer({ question, phrase }) {
  return phrase(question?.kind === "number" ? "answer_a_number" : "answer_in_words", question);
}

/** The number, the riddle's row or the hidden option that has just this answer. */
function findAnswer(play, seat, typed) {
  const wanted = foldAnswer(typed);
  // Without its punctuation, 1.5 would be 15.
  const isWhole = /^[-+\u2212]?\p{Nd}+\.?$/u.test(typed);
  return play.menus
    .get(seat)
    .find(
      ({ answers, number }) =>
        answers.map(foldAnswer).includes(wanted) ||
        (play.question && isWhole && wanted === String(number)),
    );
}
