"""Goes on from a save, and tells the reader of whatever an edit to the game has taken from it."""

import re
from collections.abc import Mapping
from typing import Any

from gbdsl.runtime.opening import Opening, open_play, tidy_names
from gbdsl.runtime.play import Dice, Entry, Misfit, Play
from gbdsl.runtime.renames import (
    follow_former_names,
    follow_labels,
    follow_transcript,
    merge_modifiers,
    titles_alike,
)
from gbdsl.runtime.rules import Rules, Stat
from gbdsl.runtime.saves import OPTION_VARIABLES, Save, save_refusal, saved_stats
from gbdsl.runtime.values import SettingError, read_settings

MOST_LOSSES_LISTED = 12
# Flags and counts with such names hold nothing while they are 0.
COMPILERS_OWN = re.compile(r":|[^:]*:[^:]*:")


class SaveReader:
    """Fits a save to the game. `resume` then plays it on from where it was."""

    def __init__(
        self, rules: Rules, save: Save, dice: Dice | None, time_limit: float | None = None
    ) -> None:
        self.rules, self.save = rules, save
        # Only if the game's stats have been edited since may they differ from the save's.
        self.edited = save["edition"] != rules.edition
        # What the save holds and the game cannot take as it was, in the reader's words.
        self.lost: list[str] = []

        follow_former_names(rules, save)
        self._check_game()
        try:
            self.opening = self._opening()
            self.play = open_play(rules, self.opening, dice)
        except SettingError as fault:
            raise save_refusal(rules, "save_unfit", reason=fault) from None
        self.play.time_limit = time_limit
        if len(save["stats"]) != self.play.players + 1:
            raise save_refusal(rules, "save_players", players=len(save["stats"]) - 1)
        seats = [f"p{seat}" for seat in range(1, self.play.players + 1)]
        self._require(all(seat in seats for seat in save["computers"]), "computers")

        follow_labels(rules, save)
        merge_modifiers(rules, save)
        if self._stages_gone() or self._stats_gone():
            follow_transcript(save, self._fresh_play(), self.opening.start)
        self.lost += self._stages_gone() + self._stats_gone()
        self.entry = self._entry()

    def resume(self) -> None:
        play, entry, phrase = self.play, self.entry, self.rules.phrase
        if not self._repeat():
            del play.lines[entry.lines :]
            restarted = ("notice", phrase("stage_restarted"), None)
            if play.lines[-1:] != [restarted]:
                play.lines.append(restarted)
            entry.lines = len(play.lines)
            play.repeat(entry, [], [])
        elif not self.lost and self._came_out_otherwise():
            play.remark("notice", phrase("save_otherwise"))

        if self.lost:
            lost = list(dict.fromkeys(self.lost))
            listed = lost[:MOST_LOSSES_LISTED] + (["…"] if lost[MOST_LOSSES_LISTED:] else [])
            play.remark("notice", phrase("save_lost", list=", ".join(listed)))

    def _repeat(self) -> bool:
        entry = self.entry
        if self.save["logic"] != self.rules.stages[entry.stage].logic:
            return False
        try:
            self.play.repeat(entry, entry.inputs, entry.faces)
        except Misfit:
            self._require(self.edited, "inputs")
            return False
        return True

    def _came_out_otherwise(self) -> bool:
        """An edit outside the stage, such as to a monster, may change what its choices lead to."""
        seats = zip(self.save["now"], saved_stats(self.play, self.play.seats), strict=False)
        return any(now.get(name, was[name]) != was[name] for was, now in seats for name in was)

    def _fresh_play(self) -> Play:
        play = open_play(self.rules, self.opening, None)
        play.time_limit = self.play.time_limit
        return play

    def _require(self, holds: bool, part: str) -> None:
        if not holds:
            raise save_refusal(self.rules, "save_damaged", part=part)

    def _check_game(self) -> None:
        rules, save = self.rules, self.save
        stage = rules.stages.get(save["stage"])
        if save["id"] and rules.identity:
            is_own = save["id"] == rules.identity
        else:
            # A game may have been given a new title, if that is not all that tells it apart.
            same_logic = stage is not None and stage.logic == save["logic"] and not self.edited
            is_own = titles_alike(save["game"], rules.title) or same_logic
        if not is_own:
            raise save_refusal(rules, "save_other_game", game=save["game"])
        if stage is None:
            raise save_refusal(rules, "save_stage_gone", stage=save["stage"].partition(":")[0])

    def _opening(self) -> Opening:
        rules, save = self.rules, self.save
        options = {}
        for name, value in save["options"].items():
            try:
                read_settings(rules.settings, rules.values, {name: value})
                options[name] = value
            except SettingError:
                self._require(self.edited, "options")
                self.lost.append(f"{name} = {value}")
        needed = (setting.name for setting in rules.settings if setting.scope == "option")
        self._require(self.edited or all(name in options for name in needed), "options")

        start = save["start"] if save["start"] in rules.stages else rules.start
        return Opening(int(save["seed"]), options, tidy_names(rules, save["names"]), start)

    def _stages_gone(self) -> list[str]:
        """They stay in the save, for the author may yet say what became of them."""
        rules, save = self.rules, self.save
        lines = save["said"] + [each for each in save["inputs"] if isinstance(each, list)]
        told = " ".join(text for kind, text, _ in lines if kind == "notice")
        gone = [name for name in save["visited"] if name not in rules.stages and ":" not in name]
        return [rules.phrase("lost_stage", stage=name) for name in gone if f"`{name}`" not in told]

    def _stats_gone(self) -> list[str]:
        return [
            self._described(name, value)
            for stats in self.save["stats"]
            for name, value in stats.items()
            if name not in self.rules.stats and (value or not COMPILERS_OWN.match(name))
        ]

    def _described(self, name: str, value: object) -> str:
        if name.startswith(OPTION_VARIABLES):
            label = self.save["labels"].get(name)
            return self.rules.phrase("lost_option" if label else "lost_some_option", label=label)
        if isinstance(value, bool):
            value = self.rules.phrase("yes" if value else "no")
        return f"{name.replace(':', ' ').strip()} = {value}"

    def _entry(self) -> Entry:
        save, play = self.save, self.play
        # What the save lacks keeps its starting value.
        fresh = self._fresh_play()
        fresh.set_up()
        for stats, saved in zip(fresh.seats, save["stats"], strict=False):
            self._require(self.edited or saved.keys() == stats.keys(), "stats")
            self._read_stats(stats, saved)
        self._require(fresh.shared[self.rules.turn] > 0, "stats")

        play.visited = dict.fromkeys(save["visited"])
        play.lines = [(kind, text, picture) for kind, text, picture in save["said"]]
        play.chosen = save["chosen"]
        return Entry(
            save["stage"],
            fresh.seats,
            int(save["generator"]),
            len(play.visited),
            len(play.lines),
            save["read"],
            save["chosen"],
            save["inputs"],
            save["faces"],
        )

    def _read_stats(self, stats: dict[str, int], saved: Mapping[str, Any]) -> None:
        for name in (name for name in saved if name in self.rules.stats):
            stat = self.rules.stats[name]
            # A stat may have been shared and be each player's now, or the other way round.
            value = self._read_value(stat, saved[name]) if name in stats else None
            fits = value is not None and stat.low <= value <= stat.high
            self._require(fits or self.edited, "stats")
            if not fits:
                self.lost.append(self._described(name, saved[name]))
            if value is not None and (fits or stat.kind == "number"):
                stats[name] = max(stat.low, min(stat.high, value))

    def _read_value(self, stat: Stat, saved: object) -> int | None:
        if stat.kind == "truth":
            return int(saved) if type(saved) is bool else None
        if stat.kind == "named":
            return self.rules.values.index(saved) if saved in self.rules.values else None
        if type(saved) is not int:
            return None
        return saved if stat.kind != "player" or 0 <= saved <= self.play.players else None
