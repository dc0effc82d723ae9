"""Small games that the tests of the players share."""

from functools import cache

import pytest
from helpers import program_of

from gbdsl.check import load_playable
from gbdsl.emit.python import game_class
from gbdsl.program import lower

MARKET = """
game "Market Day"
author "The Tests"
option price = 3
stat gold = 2d6
stat mood in calm, merry
item rope "coil of rope"

stage gate "The Gate":
  > You have *{gold}* gold.
  choose:
    "Buy a rope" once if gold >= price:
      gold -= price
      gain rope
    "Go to the fair" -> fair
    "Go home": win home "Supper is ready."
  -> gate

stage fair:
  > The fair is loud.
  mood = merry
  repeat 3:
    choose:
      "Throw a hoop": gold += d4
      "Leave" -> gate
  -> gate
"""

BOUT = """
game "Bout"
option fighters = 2 in 2..4
players fighters
bar hp = 10
bar guard = 5
flag tired

stage round:
  choose:
    !punch @foe "Punch {foe}" if not tired else "You are too tired.":
      foe.hp -= d4
      tired = true
      if foe.hp <= 0: win knockout
    !rest "Rest": tired = false
    !raise guard "Raise your guard" if guard < full(guard)
  pass
  -> round
"""

OWL = """
game "The Owl's Stall"
hero "Wren" ask "What are you called?"

about "Before you begin":
  > Owls are *never* wrong.

bar nerve "Nerve" = 1 in -2..5
stat coins = 12 in 0..30
item meals "meals" singular "meal" = 2
item sword = true
group weapons "Weapons" carry 2: sword

anytime pack "Your pack":
  "Eat a meal" if has meals: drop meals; nerve += 2

stage stall "The Stall":
  > {you} comes to the stall. {one of: A gull laughs. | A cart goes by. | It smells of rain.}
  choose:
    "Hear the riddle" -> owl
    !bid @stake in 2..coins "Bid {stake}": coins -= stake
    "Gamble":
      let stake = ask "How many coins?" in 1..coins
      coins += stake
    hidden "Find the hatch" -> 40
  -> stall

stage owl:
  ask "What weeps as it shines?":
    "candle", "help" -> 40
    else: nerve -= 1
  -> stall

stage 40 "The Cellar":
  win lamp "You find the lamp."
"""

THROW = """
game "Throw"
option fighters = 2 in 2..3
players fighters
bar points = 3, 1
stat stance in strike, guard, feint

stage round:
  > The fighters circle.
  choose secretly:
    !strike "Strike": stance = strike
    !guard "Guard": stance = guard
    !feint "Feint" if points >= 2 else "You are too weak.": stance = feint
  if p1.stance == strike and p2.stance == guard: p2 wins parried
  -> round
"""

FIRST_BOOK = """
game "First Light"
hero "Wren"
bar stamina = 10
stat gold = 3
stat mood in calm, proud

stage road:
  stamina -= 4
  choose:
    "Dig": gold += 20; mood = proud; win rich
    "Nap": lose late
"""

SEQUEL = """
game "Second Light"
continues "first.gb" after rich: gold, stamina, mood
hero "Wren"
bar stamina = 5
stat gold = 1
stat mood in calm, proud

stage quay:
  > {you} is {mood} and {if continued: back | new}: {gold} gold, {stamina} of {full(stamina)}.
  choose:
    "Sail": win sailed
"""

VAULT = """
game "The Vault"
stat gold = 5

stage hall:
  choose:
    "Read the password" once -> libary
    "Search the urn" once: gold += d6
    "Go to the vault" -> vault
  -> hall

stage libary:
  > You learn the password.
  -> corridor

stage corridor:
  choose:
    "Go back" -> hall
    "Go to the vault" -> vault

stage vault:
  if visited libary: win rich "You say the password."
  lose shot "You never learned the password."
"""


def sequel_model(folder):
    (folder / "first.gb").write_text(FIRST_BOOK)
    (folder / "second.gb").write_text(SEQUEL)
    return load_playable(folder / "second.gb")


@cache
def compiled(text):
    return game_class(program_of(text))


@cache
def bundled(name):
    """A bundled game's program, and its class."""
    program = lower(load_playable(name))
    return program, game_class(program)


def labels(game):
    return [choice.label for choice in game.choices]


def refused(action, *arguments):
    with pytest.raises(ValueError) as caught:
        action(*arguments)
    return str(caught.value)
