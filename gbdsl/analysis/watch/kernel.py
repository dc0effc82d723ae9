"""Stands between a game's code and the sampler, to note what happens and now and then to meddle.

A game depends only on its number, so it can be played again up to any of its choices.
"""

from gbdsl.analysis.execute.kernels import Bytes, Int32s, Int64s, inline
from gbdsl.analysis.execute.kernels.dice import chance, generator, roll, scrambled
from gbdsl.analysis.execute.kernels.game import offered, slots
from gbdsl.analysis.execute.kernels.sampler import choose, enter, pass_by, play_game, reach
from gbdsl.analysis.ir.blocks import DETAIL

# The fields of a game's record. The values with which it started follow them.
HALTED = 0
WINNER = 1
STAGES = 2
CHOICES = 3
TURNS = 4
WORDS = 5
NEW_WORDS = 6
FIRST_MOVER = 7
# The block of the last draw or choice, and how many stages were entered after it.
LAST_EVENT = 8
STAGES_SINCE = 9
# The last few stages, the latest first.
LAST_STAGES = 10
STAGES_KEPT = 4
RECORD_FIELDS = LAST_STAGES + STAGES_KEPT

# The fields of a trial: one option, tried in one situation.
TRIAL_SITUATION = 0
TRIAL_BLOCK = 1
TRIAL_SEAT = 2
TRIAL_OFFER = 3
TRIAL_IS_USUAL = 4
TRIAL_HALTED = 5
TRIAL_WINNER = 6
TRIAL_DICE = 7
TRIAL_FIELDS = 8

record = Int64s()
records = Int64s()
noted_slots = Int32s()
noted_count = 0
# Events, and options weighed: a measure of time that is the same in every run.
effort = 0
watched_game = 0
# Off while games are played again.
is_counting = 0

# By block.
turn_is_live = Bytes()
is_open_choice = Bytes()
is_new_entry = Bytes()
turn_slot = 0
last_turn = 0

# By the number that `say` gets; then by text, as several numbers can stand for one.
text_of = Int32s()
text_words = Int32s()
text_last_game = Int64s()
text_games = Int64s()

# For each block that is a choice, where its offers start in the two counts.
counts_at = Int32s()
offer_counts = Int64s()
pick_counts = Int64s()

# An even sample of each menu's situations, each as its game times 2^32 plus its place in the game.
menu_of = Int32s()
menu_meetings = Int64s()
reservoirs = Int64s()
reservoir_size = 0

# Each stage entry or choice as its block, and then its pick or -1; a game ends with two -1s.
journal = Int32s()
journal_length = 0
journal_room = 0

wanted_situations = Int64s()
trials = Int64s()
trial_count = 0
forced_choice = 0
forced_index = 0
forced_options = 0
# This slot is kept at 0. The first slot is not worth it, so 0 stands for none.
emptied_slot = 0


@inline
def meddle() -> None:
    global effort
    effort += 1
    if emptied_slot > 0:
        slots[emptied_slot] = 0


@inline
def write_journal(block: int, pick: int) -> None:
    global journal_length
    if journal_length < journal_room:
        journal[journal_length] = block
        journal[journal_length + 1] = pick
        journal_length += 2


@inline
def note_turn(seat: int) -> None:
    global last_turn
    if seat != last_turn:
        last_turn = seat
        record[TURNS] += 1


@inline
def note_event(block: int) -> None:
    meddle()
    record[LAST_EVENT] = block
    record[STAGES_SINCE] = 0


def watched_reach(mark: int) -> None:
    reach(mark)


def watched_pass_by(block: int) -> int:
    meddle()
    return pass_by(block)


def watched_roll(block: int, follows: int, kind: int, dice: int, results: int, ways: int) -> int:
    note_event(block)
    return roll(block, follows, kind, dice, results, ways)


def watched_chance(block: int, follows: int, hits: int, out_of: int) -> int:
    note_event(block)
    return chance(block, follows, hits, out_of)


def watched_say(number: int) -> None:
    if is_counting == 0:
        return
    text = text_of[number]
    record[WORDS] += text_words[text]
    if text_last_game[text] != watched_game + 1:
        text_last_game[text] = watched_game + 1
        text_games[text] += 1
        record[NEW_WORDS] += text_words[text]


def watched_enter(block: int, mark: int) -> int:
    meddle()
    if is_counting == 1:
        if record[STAGES] == 0:
            for index in range(noted_count):
                record[RECORD_FIELDS + index] = slots[noted_slots[index]]
        record[STAGES] += is_new_entry[block]
        record[STAGES_SINCE] += 1
        for index in range(STAGES_KEPT - 1, 0, -1):
            record[LAST_STAGES + index] = record[LAST_STAGES + index - 1]
        record[LAST_STAGES] = mark
        if turn_is_live[block] == 1:
            note_turn(slots[turn_slot])
        write_journal(block, -1)
    return enter(block, mark)


def count_situation(block: int, count: int) -> None:
    for index in range(count):
        offer_counts[counts_at[block] + offered[index]] += 1
    note_turn(slots[DETAIL])
    if is_open_choice[block] == 1 and record[FIRST_MOVER] == 0:
        record[FIRST_MOVER] = slots[DETAIL]

    menu = menu_of[block]
    place = menu_meetings[menu]
    menu_meetings[menu] += 1
    if place >= reservoir_size:
        place = (scrambled(place + (menu << 40)) >> 1) % (place + 1)
    if place < reservoir_size:
        reservoirs[menu * reservoir_size + place] = (watched_game << 32) + record[CHOICES]


def watched_choose(block: int, count: int, marks: int) -> int:
    global effort, forced_options
    note_event(block)
    effort += 4 * count
    if count == 1:
        return choose(block, count, marks)

    record[CHOICES] += 1
    if record[CHOICES] == forced_choice:
        trial = trial_count * TRIAL_FIELDS
        forced = offered[forced_index]
        forced_options = count
        trials[trial + TRIAL_BLOCK] = block
        trials[trial + TRIAL_SEAT] = slots[DETAIL]
        trials[trial + TRIAL_OFFER] = forced
        trials[trial + TRIAL_IS_USUAL] = int(choose(block, count, marks) == forced)
        return forced
    if is_counting == 0:
        return choose(block, count, marks)

    count_situation(block, count)
    pick = choose(block, count, marks)
    pick_counts[counts_at[block] + pick] += 1
    write_journal(block, pick)
    return pick


def watch_game(number: int) -> None:
    global watched_game, last_turn, effort
    watched_game = number
    last_turn = 0
    effort += 20
    for field in range(RECORD_FIELDS):
        record[field] = -1 if field >= LAST_STAGES else 0
    record[HALTED] = play_game(number)
    record[WINNER] = slots[DETAIL]
    write_journal(-1, -1)


def watch_games(first: int, end: int, most_effort: int) -> int:
    """Gives the first game that is still to play. Their records start at the top of `records`."""
    width = RECORD_FIELDS + noted_count
    for number in range(first, end):
        if effort >= most_effort:
            return number
        watch_game(number)
        for field in range(width):
            records[(number - first) * width + field] = record[field]
    return end


def try_options(first: int, end: int, most_effort: int, most_trials: int) -> int:
    """Each option of these situations in turn. Gives the first situation that is still to try."""
    global trial_count, forced_choice, forced_index, forced_options
    trial_count = 0
    situation = first
    while situation < end and effort < most_effort and trial_count < most_trials:
        forced_choice = wanted_situations[situation] & ((1 << 32) - 1)
        forced_index = 0
        forced_options = 1
        while forced_index < forced_options:
            watch_game(wanted_situations[situation] >> 32)
            trial = trial_count * TRIAL_FIELDS
            trials[trial + TRIAL_SITUATION] = situation
            trials[trial + TRIAL_HALTED] = record[HALTED]
            trials[trial + TRIAL_WINNER] = record[WINNER]
            trials[trial + TRIAL_DICE] = generator >> 32
            trial_count += 1
            forced_index += 1
        situation += 1
    forced_choice = 0
    return situation
