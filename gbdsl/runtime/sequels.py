"""Begins a book with what a finished game of the book before it hands on."""

from gbdsl.runtime.rules import Rules
from gbdsl.runtime.saves import Save, save_refusal
from gbdsl.runtime.values import SettingError, read_settings, write_value


def is_of_prequel(rules: Rules, save: Save) -> bool:
    prequel = rules.prequel
    if prequel is None:
        return False
    if save["id"] and prequel.identity:
        return bool(save["id"] == prequel.identity)
    return bool(save["game"] == prequel.title != rules.title)


def handed_on(rules: Rules, save: Save) -> tuple[dict[str, str], list[str]]:
    """The settings that the save fills, and what it holds that this book cannot take."""
    prequel = rules.prequel
    if prequel is None or not is_of_prequel(rules, save):
        raise save_refusal(rules, "save_other_game", game=save["game"])
    if save["version"] == 1:
        raise save_refusal(rules, "prequel_old_save", game=prequel.title)
    if not save["ending"]:
        raise save_refusal(rules, "prequel_unfinished", game=prequel.title)
    if save["ending"] not in prequel.endings:
        raise save_refusal(rules, "prequel_wrong_ending", game=prequel.title)

    kinds = {setting.name: setting.kind for setting in rules.settings}
    options, lost = {prequel.flag: "true"}, []
    for seat, stats in enumerate(save["now"]):
        for name in (name for name in prequel.carried if name in stats):
            key, value = f"p{seat}.{name}" if seat else name, stats[name]
            is_plain = isinstance(value, str) or kinds[name] == "named"
            written = str(value) if is_plain else write_value(kinds[name], (), int(value))
            try:
                read_settings(rules.settings, rules.values, {key: written})
                options[key] = written
            except SettingError:
                lost.append(f"{name} = {written}")
    return options, lost
