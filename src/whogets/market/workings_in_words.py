"""The workings of one applicant's values, and the tests that they fail, in words."""

from collections.abc import Iterable, Iterator

from whogets.common.text import joined
from whogets.market.workings import Json


def why_not_qualified(failures: list[Json]) -> Iterator[str]:
    yield f"They do not qualify: {'; '.join(map(failure_in_words, failures))}."
    yield from steps_in_words(step for each in failures for step in _steps_of(each))


def steps_in_words(steps: Iterable[Json]) -> Iterator[str]:
    yield from dict.fromkeys(map(_step, steps))


def _step(step: Json) -> str:
    if step["value"] in ("yes", "no") and not any(each.get("from") for each in step["from"]):
        causes = [_statement(each) for each in step["from"]]
        applies = "applies" if step["value"] == "yes" else "does not apply"
        return f'"{step["name"]}" {applies} to them, as {joined(causes, most=len(causes))}.'
    return f"Their {_entry(step | {'from': None})} comes from {_entries(step['from'])}."


def _statement(entry: Json) -> str:
    """`their "home district" is East`, or `the programme's district is North`."""
    name = entry["name"] if entry["name"].startswith(("the ", "a ")) else f'their "{entry["name"]}"'
    return f"{name} is {entry['value'] or 'blank'}"


def _entries(entries: list[Json]) -> str:
    return "; ".join(map(_entry, entries))


def _entry(entry: Json) -> str:
    """`maths 90`, or `best two: physics 90, biology 80`."""
    if entry.get("from"):
        return f"{entry['name']}: {', '.join(map(_entry, entry['from']))}"
    value = entry["value"] or "blank"
    return (
        f'{entry["name"]} "{value}"' if ";" in value or "," in value else f"{entry['name']} {value}"
    )


def _steps_of(failure: Json) -> list[Json]:
    deeper = [step for each in failure.get("because", []) for step in _steps_of(each)]
    return [*failure.get("workings", []), *deeper]


def failure_in_words(failure: Json) -> str:
    if failure.get("because"):
        return "; ".join(map(failure_in_words, failure["because"]))
    if "condition" in failure:
        found = f" (here: {_entries(failure['from'])})" if failure["from"] else ""
        return f"the rules require that {failure['condition']}{found}"
    needs = []
    if failure.get("min"):
        needs.append(f"at least {failure['min']}")
    if failure.get("max"):
        needs.append(f"at most {failure['max']}")
    if "one_of" in failure:
        needs.append(joined(failure["one_of"], "or"))
    if "yes" in failure:
        needs.append("yes" if failure["yes"] else "no")
    if same := failure.get("same_as"):
        needs.append(f"the programme's {same['column']} ({same['value'] or 'blank'})")
    value = failure["value"] or "blank"
    if "because" in failure:  # a yes or no that the rules work out
        value = "yes" if value == "1" else "no"
    has = f"their {failure['column']} is {value}"
    return f"{has}, and must be {joined(needs)}" if needs else f"{has}, and the ranking needs it"
