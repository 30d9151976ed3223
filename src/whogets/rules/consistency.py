"""Rules that are each well written, but can't stand together."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from whogets.common import limits
from whogets.common.text import did_you_mean, fold, fold_name, listed, quoted
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules

Mistakes = Iterator[tuple[str, str]]


def inconsistencies(rules: Rules) -> Mistakes:
    """Each mistake's key, and its message."""
    yield from _ranking(rules)
    yield from _scores_and_flags(rules)
    yield from _pools(rules)
    yield from _transfers(rules)
    yield from _refused_combinations(rules)
    try:
        codecs.decode(bytes(4), rules.input.encoding or "ascii").lower().encode()
    except (LookupError, ValueError, TypeError, AttributeError, OSError):
        yield "input.encoding", 'no such encoding. Name a code page, such as "cp1251".'


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(map(fold_name, names)).items() if count > 1]


def _cycle(graph: Mapping[str, Iterable[str]]) -> str | None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return " -> ".join(map(quoted, reversed(error.args[1])))
    return None


def _ranking(rules: Rules) -> Mistakes:
    for name in _repeated(key.name for key in rules.ranking.keys):
        yield "ranking.by", f"{quoted(name)} is there twice. Remove one."


def _scores_and_flags(rules: Rules) -> Mistakes:
    for name in _repeated([*rules.scores, *rules.flags]):
        yield f"scores.{name}", "two scores or flags have this name. Rename one."
    for section, defined in (("scores", rules.scores), ("flags", rules.flags)):
        for name, parts in defined.items():
            if not parts:
                yield f"{section}.{name}", "is empty. Give it at least one column."
    if cycle := _cycle(rules.mentions):
        yield "scores", f"{cycle} is a cycle. Give a score or flag a name that no column has."
    elif len(rules.mentions) > limits.SCORES_AND_FLAGS:
        yield "scores", f"the limit is {limits.SCORES_AND_FLAGS} scores and flags. Use fewer."
    else:
        yield from Criteria(rules).mistakes


def _pools(rules: Rules) -> Mistakes:
    for name in _repeated(rules.pool_names):
        yield "pool.name", f"two pools are named {quoted(name)}. Rename one."
    if len(rest := [pool.name for pool in rules.pool if pool.seats.rest]) > 1:
        yield "pool.seats", f'{listed(rest)} each take "rest". Give all but one a size.'
    for number, pool in enumerate(rules.pool, 1):
        key = f"pool[{number}]"
        if not all(each.name.strip() for each in (pool, *pool.minimum)):
            yield f"{key}.name", "a pool or a minimum has a blank name. Give it one."
        for name in _repeated(minimum.name for minimum in pool.minimum):
            yield f"{key}.minimum", f"two minimums are named {quoted(name)}. Rename one."
        if len(pool.minimum) > limits.MINIMUMS_PER_POOL:
            yield f"{key}.minimum", f"the limit is {limits.MINIMUMS_PER_POOL} a pool. Use fewer."
        for place, minimum in enumerate(pool.minimum, 1):
            where = f"{key}.minimum[{place}]"
            if minimum.seats.rest:
                yield f"{where}.seats", 'a minimum can\'t take "rest". Give a number or a share.'
            if not minimum.only:
                yield f"{where}.only", "is missing. Say who it is for: only = { female = true }"


def _transfers(rules: Rules) -> Mistakes:
    names = {fold(name): name for name in rules.pool_names}
    receivers = {}
    for number, pool in enumerate(rules.pool, 1):
        if pool.unfilled is None:
            continue
        if fold(pool.unfilled) in names:
            receivers[pool.name] = [names[fold(pool.unfilled)]]
        else:
            hint = did_you_mean(pool.unfilled, rules.pool_names) or "Name one of the pools."
            yield f"pool[{number}].unfilled", f"no pool {quoted(pool.unfilled)}. {hint}"
    if cycle := _cycle(receivers):
        yield "pool.unfilled", f"{cycle} is a cycle, so seats would never settle. Remove one."


def _refused_combinations(rules: Rules) -> Mistakes:
    ties = f"ties = {quoted(rules.ranking.ties)}"
    remedy = "Remove it, or break ties by id or by lottery."
    if rules.ranking.keeps_ties_together and rules.minimum_names:
        reason = "a tied group can't be kept together while a minimum picks from it"
        yield "pool.minimum", f"minimums can't go with {ties}: {reason}. {remedy}"
    if rules.ranking.ties == "reject-all":
        reason = f"can't go with {ties}: it would hand out the seats refused to a tied group."
        if any(pool.unfilled for pool in rules.pool):
            yield "pool.unfilled", f"a transfer {reason} {remedy}"
        if rules.places_leftover:
            yield "leftover.place", f"a leftover round {reason} {remedy}"
    if rules.ranking.ties == "lottery-per-programme" and rules.places_leftover:
        reason = "it needs one ranking for every programme"
        yield "leftover.place", f'a leftover round can\'t go with {ties}: {reason}. Use "lottery".'
