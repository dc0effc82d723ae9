"""Keeps the wording files that were written for an earlier release in working order."""

# Phrases of the book that are no longer printed. A file may still give them.
_RETIRED = """
option_value keep_highest keep_highest_one keep_lowest keep_lowest_one shared_box keeping_turn
attempt attempt_any attempt_some attempt_counted while_briefly topic_conditions how_conditions
how_choices how_tables how_stop how_ending how_dice differs_add differs_override differs_remove
differs_in differs_entry differs_was differs_players differs_teams differs_carry differs_start
kind_setup kinds_setup kind_move kinds_move kind_choice kinds_choice kind_row kinds_row kind_stage
kinds_stage kind_rule kinds_rule kind_table kinds_table kind_menu kinds_menu kind_entry kinds_entry
kind_value kinds_value kind_monster kinds_monster kind_contest kinds_contest kind_option
kinds_option kind_about kinds_about when_anyone
"""
RETIRED = frozenset(_RETIRED.split())

# A phrase that has taken over some of an older one's work. Where a file has only the older one,
# that is used for both, so the book is given the placeholders of both.
SUCCESSORS = {
    "gain_some_you": "add",
    "gain_some": "add",
    "take_some_you": "add",
    "take_some": "add",
    "lose_some_you": "subtract",
    "lose_some": "subtract",
    "cross_off_some_you": "cross_off",
    "cross_off_some": "cross_off",
    "conditional_order": "conditional",
    "adverbial": "conditional",
    "adverbial_order": "conditional",
    "then_order": "then",
    "either_way_order": "either_way",
    "first_visit_alone": "first_visit",
    "first_visit_alone_not": "first_visit_not",
    "and_last": "and",
    "or_last": "or",
    "same": "equal",
    "same_not": "equal_not",
    "chance_on": "chance",
    "chance_on_not": "chance_not",
    "contest_tied_first": "contest_tied",
    "reroll_everyone": "reroll",
    "teams_of_one_or_more": "teams_of_one",
    "and_also": "and_then",
    "and_so": "and_then",
    "check_you": "follow_you",
    "check": "follow",
    "write_down": "is_now",
    "roll_to_find": "roll_and",
    "succeeds_not_you": "answer_is_not",
    "succeeds_not": "answer_is_not",
    "succeeds_you": "answer_is",
    "succeeds": "answer_is",
    "owned_genitive": "owned",
    "owned_by_name": "owned",
    "ticks_you": "tick",
    "unticks_you": "untick",
    "has_ticked_you": "ticked",
    "has_ticked_not_you": "ticked_not",
}
