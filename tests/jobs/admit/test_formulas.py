"""Random formulas mean what plain fractions say, and no formula at all can crash a run."""

import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from agreement import assert_agrees, checked_reasons
from markets import admit, seeds
from random_formulas import FORMS, Writer, awkward_market
from reference import Round

import whogets

RUNS = 8
LONGEST = 10_000
NOT_OPERANDS = "if|else|and|or|not|in|best|min|max|round|lookup|blank|date|.*col|.*distance"
TOKEN = re.compile(r'"[^"]*"|[\w.]+|[=!<>]=|\S')
OPERAND = re.compile(rf'"[^"]*"|(?!({NOT_OPERANDS})$)[\w.]+')
DEBRIS = [
    *"( ) [ ] { } , : . + - * / ** // % = == < ~ @ # \\ ; _ ' \" \0 \n \u202e é ² ٣ 😀".split(" "),
    *"if else not in and or is lambda for None True await := ... 1e999 0x1f 1_0 1j f'' ''".split(),
    *["programme", "col", "date", "__class__", "9" * 41, '"2008-02-30"', '" "', "[]", "{}", "()"],
]
# Each wraps a formula in one more level.
WRAPPERS = [
    "({})",
    "-{}",
    "not {}",
    "min({}, 1)",
    "[{}]",
    "{}*2",
    "{}/3",
    "1 if waiver else {}",
    "0<({})<2",
    "{}.a",
    "{}()",
    "lookup({},{{1:2}},3)",
]
# Each link of a chain uses the one before it more than once.
LINKS = [
    "{0} * {0}",
    "{0} + {0}",
    "{0} / (1 / {0})",
    "{0} if {0} > 1 else {0}",
    "max({0}, {0})",
    "best(2, {0}, {0}, {0})",
    "grid_distance({0}, {0}, -{0}, 0)",
    "round({0} * {0}, 2)",
    "lookup({0}, {{1: {0}}}, {0})",
    "{0} == {0}",
]


@pytest.mark.parametrize("seed", seeds(RUNS))
def test_random_formulas_agree_with_fractions(seed):
    market, _ = awkward_market(seed)
    result, judge = admit(market), Round(market)
    assert_agrees(result, judge)
    checked_reasons(result, judge, ["A1"])


def test_the_random_formulas_take_every_form():
    used = set().union(*(awkward_market(seed)[1] for seed in range(RUNS)))
    assert {form for forms in FORMS.values() for form in forms} - used == set()


def outcome(values, seed=0, use="by"):
    """Either a result that can be shown and explained, or a refusal. Anything else is raised."""
    market, _ = awkward_market(seed, formulas=0, people=5)
    last = list(values)[-1]
    rules = market.rules | {"values": values, "ranking": {"by": [], "blanks": "last"}}
    if use == "by":
        rules["ranking"]["by"] = [f"{last} desc"]
    else:
        rules["eligibility"] = last
    try:
        result = admit(replace(market, rules=rules))
    except whogets.InputError as error:
        assert all(problem.key or problem.row for problem in error.problems)
        return "refused"
    result.save("result", force=True)  # which writes the report
    assert result.why("A1").startswith("A1")
    return "ran"


def damaged(formula, random):
    """Words swapped for other words mostly still parse, and so reach the checks of sorts."""
    tokens, others = TOKEN.findall(formula), Writer(random)
    words = [n for n, token in enumerate(tokens) if OPERAND.fullmatch(token)]
    at = random.randrange(len(tokens))
    match random.randrange(8):
        case 0:
            del tokens[at]
        case 1:
            tokens.insert(at, random.choice(DEBRIS))
        case 2:
            tokens[at] = random.choice(DEBRIS + tokens)
        case 3:
            return formula[: random.randrange(len(formula))]
        case _:
            kind = random.choice([*FORMS, "quoted", "literal", "list"])
            tokens[random.choice(words)] = others[kind]
    return " ".join(tokens)


@pytest.mark.parametrize("seed", seeds(1))
def test_a_damaged_formula_runs_or_is_refused(seed, office):
    random, seen = Random(f"damage {seed}"), Counter()
    for _ in range(60):
        kind = random.choice(["number", "test"])
        formula = damaged(Writer(random)[kind], random)
        print(repr(formula))
        use = random.choice(["by", "eligibility"]) if kind == "test" else "by"
        seen[outcome({"v": formula}, seed, use)] += 1
    assert seen["ran"] >= 5 and seen["refused"] >= 25


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_deep_formula_runs_or_is_refused(wrapper, office):
    before, after = wrapper.format("…").split("…")
    longest = (LONGEST - len("maths")) // len(before + after)
    outcome({"v": before * 38 + "maths" + after * 38})
    for depth in (250, longest):
        assert outcome({"v": before * depth + "maths" + after * depth}) == "refused"


@pytest.mark.parametrize("sign", [" + ", " < ", " or "])
def test_a_long_formula_runs_up_to_the_limit(sign, office):
    term = "waiver".center(60)
    count = LONGEST // len(term + sign)
    assert outcome({"v": sign.join([term] * count)}) == "ran"
    assert outcome({"v": sign.join([term] * (count + 1))}) == "refused"


@pytest.mark.parametrize("link", LINKS)
def test_a_chain_of_values_that_feed_each_other_runs_or_is_refused(link, office):
    values = {"v0": "physics"} | {f"v{n + 1}": link.format(f"v{n}") for n in range(45)}
    multiplies = "*" in link or "/" in link
    assert outcome(values) == ("refused" if multiplies else "ran")
