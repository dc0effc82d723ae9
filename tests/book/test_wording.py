"""The English for each construct, as it stands on the page."""

# Each case is one line, however long its sentence.
# ruff: noqa: E501

import textwrap

import pytest
from printed import page_of

SHEET = """
game "Test"
players 2
option goal = 100
option luck = 60%
option windy = true
option mode in easy, hard
stat gold = 4
stat skill = 2
bar hp = 100
shared stat pot = 0
stat champion in knight "the Knight", elf "the Elf"
stat holder = nobody
stat grip "held by" = nobody
flag down "down"
flag lucky
flag met "Met the miller"
shared flag bell
item rope "coil of rope"
item map "the Old Map"
item arrows = 3
codeword ember
role leader
role trailer
bands state of hp:
  spent up to 33%
  worn over 33% up to 76%
  fresh over 76%
values by state in fresh, worn, spent:
  escapes "escape attempts" = 3, 2, 1
value held "held" = holder != nobody
grid hits(die, edge) "Hits":
  columns: 3 or less, 4+
  1-6: 0, 1
monster wolf "the Grey Wolf": skill = 6, stamina = 8
contest strength = d12
rule test "Testing your luck":
  return 2d6 <= skill
rule hurt(harm) "Getting hurt":
  hp -= harm
rule fight(enemy) "Fighting":
  enemy.stamina -= 2
table knight = d2:
  1-2 "Steel."
table elf = d2:
  1-2 "Leaves."
menu moves "Moves":
  !punch "Punch": foe.hp -= 1
"""


def worded(statements):
    body = textwrap.indent(textwrap.dedent(statements).strip(), "  ")
    text = f"{SHEET}stage here:\n{body}\n  > END\n  end done\nstage gate:\n  end done\n"
    return page_of(text).body("section-1").partition("END")[0].strip()


@pytest.mark.parametrize(
    ("statement", "english"),
    [
        ("gold += 2", "Add 2 to your Gold."),
        ("foe.hp -= 2d6", "Roll 2d6 and subtract the result from your opponent’s HP."),
        ("pot = gold", "Set the Pot to your Gold."),
        ("leader.gold += 1; p2.gold -= 1", "Add 1 to the leader’s Gold and subtract 1 from player 2’s Gold."),
        ("champion = elf", "Write down “the Elf” as your Champion."),
        ("foe.down = true", "Your opponent is now down."),
        ("down = false", "You are no longer down."),
        ("lucky = true", "Tick “Lucky” on your sheet."),
        ("met = true", "Tick “Met the miller” on your sheet."),
        ("bell = false", "Rub out the tick for “Bell”."),
        ("down = hp < 5", "If your HP is less than 5, you are now down; otherwise, you are no longer down."),
        ("leader = you", "You become the leader."),
        ("leader = nobody", "Nobody is the leader any more."),
        ("swap leader, trailer", "The leader and the trailer change places."),
        ("swap gold, foe.gold", "Swap your Gold and your opponent’s Gold."),
        ("let total = 2d6 + 1", "Roll 2d6 + 1 to find total."),
        ("let rich = gold > 9", "Check whether your Gold is more than 9, and note yes or no as rich."),
        ("let a, b = sorted 3d6", "Roll 3d6 and note the dice, from the highest down, as a and b."),
        ("let a, b = sorted d6", "Roll a d6 and note the dice, from the highest down, as a and b (a missing die counts 0)."),
        ("gain rope", "Add the coil of rope to your items."),
        ("drop map", "Cross the Old Map off your items."),
        ("gain 3 arrows", "Take 3 arrows."),
        ("drop arrows", "Cross off an arrow."),
        ("gain ember", "Note the code word Ember."),
        ("drop everything", "Cross off all your items."),
        ("give rope to foe", "Give the coil of rope to your opponent."),
        ("take 2 arrows from p2", "Take 2 arrows from player 2."),
        ("pot += 4d6dl1", "Roll 4d6, keep the highest three, then add the result to the Pot."),
        ("pot += (skill)d6dh1", "Roll as many d6 as your Skill, keep all but the highest, then add the result to the Pot."),
        ("if 2d6kh1 + 2d20kl1 > 9: pass", "If a roll of (the higher of 2d6) + (the lower of 2d20) is more than 9, the turn passes to your opponent."),
        ("hp = max(1, hp - 6)", "Subtract 6 from your HP, but leave it at no less than 1."),
        ("hp -= hits(2, skill)", "Find the entry in Hits (row: 2; column: your Skill), and subtract it from your HP."),
        ("pass", "The turn passes to your opponent."),
        ("pass to leader", "The turn passes to the leader."),
        ("knock out foe", "Your opponent is out."),
        ("bring back p2", "Player 2 is back in the game."),
        ("reset wolf", "The Grey Wolf Skill 6, Stamina 8\nGive the Grey Wolf its starting numbers again."),
        ("reset strength", "Everyone crosses out their modifiers to Strength."),
        ("-> gate", "Go to 2. Gate."),
        ('say "Commentary."', ""),
        ('if lucky: say "Commentary."', ""),
        ("do hurt(2)", "Get hurt (harm is 2)."),
        ("do fight(wolf)", "The Grey Wolf Skill 6, Stamina 8\nFight."),
        ("win home", "You win (ending: home)."),
        ("leader loses bad_day", "The leader loses the game (ending: bad day)."),
        ('end draw "All go home."', "All go home.\nThe game ends with no winner (ending: draw)."),
        ('if down: win pin "{you} pins {foe}."', "If you are down, you win (ending: pin). The winner pins the loser."),
        ("roll on knight", "Roll on The Knight."),
        ("leader rolls or picks on elf", "The leader rolls on The Elf, or picks one of its rows."),
        ("roll on champion", "Roll on the table for your Champion (The Knight or The Elf)."),
        ("trailer chooses from moves", "The trailer chooses a move from Moves."),
        ("each player: roll on elf", "Each player in turn rolls on The Elf."),
        ("as leader: gold += 1", "Add 1 to the leader’s Gold."),
        ("as foe: foe.down = true", "You are now down."),
        ("as leader: -> gate", "The leader takes the first turn: go to 2. Gate."),
        ("as leader: leader = p1; gold += 1", "The leader does the following: Player 1 becomes the leader. Add 1 to your Gold."),
        ("as foe: do hurt(1)", "Your opponent must get hurt (harm is 1)."),
        ("each player: gold += 1", "Each player in turn does the following: Add 1 to your Gold."),
        ("foe.grip = you", "Your opponent is now held by you."),
        ("grip = nobody", "You are no longer held by anyone."),
        ("grip.gold += 1", "Add 1 to the Gold of the player you are held by."),
        ("chance 1 in 2: gold += 1", "Flip a coin. If it shows tails, add 1 to your Gold."),
        ("strength gets +2 against knight", "If your opponent is the Knight, add 2 to your Strength."),
        ('foe.strength gets -2 "nerves"', "Subtract 2 from your opponent’s Strength."),
        ("strength gets +d6 for 3 contests", "Roll a d6 and add the result to your Strength in the next 3 contests."),
        ("strength gets +1 for good", "Add 1 to your Strength in every contest from now on."),
        ("strength gets best of 2", "You get best of 2 for Strength."),
        ("strength gets a block", "You get a block for Strength."),
        ("strength gets a forced reroll", "You get a forced reroll for Strength."),
        ("chance 50%: gold += 1", "Roll a d6. On 1–3 (50% of the time), add 1 to your Gold."),
        ("chance luck: gold += 1", "Roll a d10. On 1–6 (60% of the time), add 1 to your Gold."),
        ("chance 2 in 7: gold += 1", "Roll a d7. If it shows 1–2, add 1 to your Gold."),
        ("chance (skill * 5)%: pass", "The chance, in per cent, is 5 for each point of your Skill. Roll a d100. If it shows that or less, the turn passes to your opponent."),
        ("chance skill in 6: gold += 1", "Roll a d6. If it shows no more than your Skill, add 1 to your Gold."),
        ("try 3 times at 25%: gold += 1", "You get 3 tries, each with a chance of 25% (1 on a d4). If any succeeds, add 1 to your Gold."),
        ("try 5 times at 50% needing 2: gold += 1", "You get 5 tries, each with a chance of 50% (1–3 on a d6). If at least 2 succeed, add 1 to your Gold."),
        ("repeat 3: gold += 1", "Do this 3 times: add 1 to your Gold."),
        ("repeat d4: gold += 1", "Roll a d4, and do this that many times: add 1 to your Gold."),
        ("while gold > 0: gold -= 1", "As long as your Gold is more than 0, repeat this: subtract 1 from your Gold."),
        ("if 2d6 <= skill: gold += 1", "Roll 2d6. If the result is no more than your Skill, add 1 to your Gold."),
        ("if not test: gold += 1", "Test your luck. If you fail, add 1 to your Gold."),
        ('worded "Pay the toll.": gold -= 3', "Pay the toll."),
        ('worded "Go in.": -> gate', "Go in. (See 2. Gate.)"),
        ('worded "Go on to *Gate*.": -> gate', "Go on to 2. Gate."),
        ('worded "Take a wound.": do hurt(1)', "Take a wound. (See Getting hurt.)"),
        ("> You have {gold} coins, of {goal}.", "You have [your Gold] coins, of 100."),
        ("> {leader} bows to {you}. {foe} sighs.", "The leader bows to the player. The opponent sighs."),
        ("> {if has rope: You climb. | You wait.}", "If you have the coil of rope: You climb.\nOtherwise: You wait."),
    ],
)  # fmt: skip
def test_a_statement(statement, english):
    assert worded(statement) == english


@pytest.mark.parametrize(
    ("condition", "english"),
    [
        ("gold >= 3", "your Gold is 3 or more"),
        ("not gold >= 3", "your Gold is less than 3"),
        ("3 < gold", "your Gold is more than 3"),
        ("gold + pot >= goal", "your Gold + the Pot is 100 or more"),
        ("not foe.down", "your opponent is not down"),
        ("down == false", "you are not down"),
        ("not lucky", "you have not ticked “Lucky”"),
        ("not foe has rope", "your opponent does not have the coil of rope"),
        ("not has arrows", "you have no arrows"),
        ("arrows >= 2", "you have 2 or more arrows"),
        ("has ember", "you have the code word Ember"),
        ("foe.state == spent", "your opponent is spent"),
        ("state not in worn, spent", "you are neither worn nor spent"),
        ("foe.champion in knight, elf", "your opponent’s Champion is the Knight or the Elf"),
        ("gold in 1, 3..5", "your Gold is 1 or from 3 to 5"),
        ("held", "you are held"),
        ("grip == nobody", "you are not held by anyone"),
        ("you == foe.grip", "your opponent is held by you"),
        ("players_left == 1", "just one player is left"),
        ("leader == you", "you are the leader"),
        ("leader != nobody", "someone is the leader"),
        ("not windy", "the option windy is off"),
        ("mode == hard", "the option mode is hard"),
        ("not visited gate", "2. Gate has not been visited"),
        ("first visit", "this is the first visit to this section"),
        ("not (down or held)", "you are neither down nor held"),
        ("down and (held or foe.down)", "you are down, and also either you are held or your opponent is down"),
        ("down and held or foe.down", "you are down and you are held, or else your opponent is down"),
        ("has rope and has ember", "you have the coil of rope and the code word Ember"),
        ("not has rope and not has arrows", "you have neither the coil of rope nor any arrows"),
        ("not has rope or not has map", "you do not have the coil of rope or you do not have the Old Map"),
        ("d6 > d6", "a roll of d6 is more than a roll of d6"),
        ("test and down", "you succeed when you test your luck and you are down"),
    ],
)  # fmt: skip
def test_a_condition(condition, english):
    assert worded(f"if {condition}: pot = 0") == f"If {english}, set the Pot to 0."


@pytest.mark.parametrize(
    ("expression", "english"),
    [
        ("gold + skill - 1", "your Gold, plus your Skill, less 1"),
        ("gold - (skill - 1)", "your Gold, less (your Skill − 1)"),
        ("gold + skill * 2", "your Gold, plus 2 for each point of your Skill"),
        ("(gold + skill) / 2", "(your Gold + your Skill) ÷ 2"),
        ("gold / 2 * 3", "(your Gold ÷ 2) × 3"),
        ("-gold", "minus your Gold"),
        ("min(gold, 3) + 1", "(your Gold, but at most 3), plus 1"),
        ("max(1, gold, skill)", "the highest of 1, your Gold and your Skill"),
        ("abs(gold - foe.gold)", "the difference between your Gold and your opponent’s Gold"),
        ("full(foe.hp)", "your opponent’s starting HP"),
        ("foe.escapes", "your opponent’s number of escape attempts"),
        ("hits(2, skill) * gold", "(the entry in Hits (row: 2; column: your Skill)) × your Gold"),
    ],
)
def test_a_number(expression, english):
    assert worded(f"pot = {expression}") == f"Set the Pot to {english}."


@pytest.mark.parametrize(
    ("dice", "english"),
    [
        ("d%", "a d100"),
        ("d66", "a d66"),
        ("2d6ro1", "2d6 (rolling each 1 again once)"),
        ("d4rr1", "a d4 (rolling each 1 again until it shows something else)"),
        ("2d(skill)", "2 dice, each with as many sides as your Skill"),
        ("d6!3", "a d6 (exploding up to 3 times)"),
        ("5d10s7", "5d10 (counting the dice that show 7 or more)"),
        ("4dF", "4 dice with the faces [−1, 0, 1]"),
        ("d[0, 1, 3]", "a die with the faces [0, 1, 3]"),
        ("(skill)d6", "as many d6 as your Skill"),
    ],
)
def test_dice(dice, english):
    assert worded(f"pot += {dice}") == f"Roll {english} and add the result to the Pot."


def test_a_table_is_rolled_by_its_role_and_names_them_in_the_story():
    assert worded("""
        leader rolls d10:
          1-2 "{you} slips." -> gate
          3, 5:
            roll d4:
              1-2: gold += 1
              3-4: gold -= 1
          9+: reroll
          else
    """).split("\n") == [
        "The leader rolls a d10:",
        "d10 | What happens",
        "1–2 | The leader slips. Go to 2. Gate.",
        "3, 5 | Roll a d4: on 1–2, add 1 to your Gold; on 3–4, subtract 1 from your Gold.",
        "9 or more | Roll again.",
        "Any other | Nothing happens.",
    ]


def test_choices_give_their_conditions():
    assert worded("""
        if down:
          choose:
            "Pay." once if gold >= 3: gold -= 3; -> gate
            "Wait!"
    """).split("\n") == [
        "If you are down, choose one:",
        "Pay (once only; only if your Gold is 3 or more): subtract 3 from your Gold and go to 2. Gate.",
        "Wait! Read on.",
    ]


def test_a_chain_of_conditions():
    assert worded("""
        if down: gold += 1
        elif held: gold += 2
        else: gold += 3
    """) == (
        "If you are down, add 1 to your Gold. Otherwise, if you are held, add 2 to your Gold. "
        "Otherwise, add 3 to your Gold."
    )


def test_a_condition_within_a_condition_is_set_apart():
    assert worded("""
        if down:
          if held: gold += 1
        else: gold += 2
    """).split("\n") == [
        "If you are down:",
        "If you are held, add 1 to your Gold.",
        "Otherwise, add 2 to your Gold.",
    ]


def test_otherwise_is_said_only_if_the_branch_never_comes_back():
    assert worded("if down: lose fell\n-> gate").endswith("Otherwise, go to 2. Gate.")
    assert worded("if down: gold += 1\n-> gate").endswith("\nEither way, go to 2. Gate.")


def test_a_contest():
    assert worded("""
        contest 2d6:
          winner: leader = you; trailer = foe
          tie: reroll
    """).split("\n") == [
        "Each player rolls 2d6. The higher total wins. On a tie, roll again. "
        "The winner becomes the leader. The loser becomes the trailer."
    ]


def test_only_a_star_tells_a_right_number_from_a_wrong_one():
    page = page_of(
        'game "T"\nstat key = d20\nstage door:\n  turn to key\n  else: lose lost\n'
        "stage 12:\n  win found\n"
    )
    assert page.body("section-1") == (
        "Turn to the section whose number is your Key. "
        "If there is no such section, or it has no star, you lose."
    )
    assert page.lines("section-12")[0] == "12 ★"
    assert "★" not in page.text("section-1")


def called(rule, *calls):
    lines = "".join(f"  {call}\n" for call in calls)
    page = page_of(
        f'game "T"\nstat gold = 0\nstat hp = 9\n{rule}\nstage a:\n{lines}  > END\n  win x\n'
    )
    return page.body("section-1").partition("\nEND")[0], "rules" in page.pieces


@pytest.mark.parametrize(
    ("rule", "calls", "english", "is_listed"),
    [
        ("rule pay(fee): gold -= fee", ["do pay(2)", "do pay(hp)"], "Subtract 2 from your Gold and subtract your HP from your Gold.", False),
        ('rule hurt(harm) "Hurt":\n  worded "Lose {harm} HP.": hp -= harm', ["do hurt(3)", "do hurt(d6)"], "Lose 3 HP and lose d6 HP.", False),
        ("rule toll:\n  if gold > 0: gold -= 1", ["do toll"], "If your Gold is more than 0, subtract 1 from your Gold.", False),
        ("rule toll:\n  if gold > 0: gold -= 1", ["do toll", "do toll"], "Check Toll. Check Toll.", True),
        ('rule pay(fee) "Paying": gold -= fee', ["do pay(2)"], "Pay (fee is 2).", True),
        ('rule pay(loud) "Paying":\n  say "{loud}"\n  gold -= 1', ["do pay(2)"], "Pay.", True),
        # In place, each of these would mean something else.
        ("rule both(n): gold += n; hp += n", ["do both(d6)"], "Follow Both (n is a roll of d6).", True),
        ("rule move(n): gold = 0; hp += n", ["do move(gold)"], "Follow Move (n is your Gold).", True),
        ("rule grow(n): n += 1; hp += n", ["do grow(1)"], "Follow Grow (n is 1).", True),
        ("rule spin:\n  let n = d6\n  hp += n", ["let n = 1", "do spin", "gold += n"], "Note 1 as n. Follow Spin. Add n to your Gold.", True),
        ("rule early:\n  if hp > 3: return\n  hp += 1", ["do early"], "Follow Early.", True),
    ],
)  # fmt: skip
def test_a_rule_is_printed_in_place_only_where_that_means_the_same(rule, calls, english, is_listed):
    assert called(rule, *calls) == (english, is_listed)


def test_a_monsters_line_stands_once_in_each_section_that_names_it():
    assert worded("if wolf.stamina > 0: wolf.stamina -= 1\ndo fight(wolf)").split("\n") == [
        "The Grey Wolf Skill 6, Stamina 8",
        "If the Grey Wolf’s Stamina is more than 0, subtract 1 from the Grey Wolf’s Stamina.",
        "Fight.",
    ]
