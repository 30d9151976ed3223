"""What a form's own words say about the numbers in a grid: whether the lowest is the favourite."""

import re
from typing import Literal

from whogets.market.header_words import CHOICE, plain, says, whole_word
from whogets.tables.table import Column

End = Literal["lowest", "highest"]

_RATE = (
    "rate|ratings?|stars|points|scores?|how (much|keen|interested)|bewert[a-z]*|punkte|notez"
    "|evalue[rz]?|califi[a-z]+|puntua[a-z]*|avali[a-z]+|valuta|beoordeel|betygsatt|vurder|arvioi"
    "|estrel+as|sterne?|etoiles?|ocen|o?hodnot[a-z]*|puanla[a-zı]*|оцените|оцініть|評価|评分|평가"
)
ORDER = (
    "rank[a-z]*|ord[a-z]+|classe[a-z]+|rang[a-z]*|reihenfolge|volgorde|rækkefølge|rekkefølge"
    "|jarjest[a-z]+|kolejnos[a-z]+|uszereguj|serad[a-z]*|poradi|sorrend[a-z]*|sırala[a-zı]*|urut[a-z]*"
    "|поряд[а-я]+|ранжир[а-я]+|順|排序|순위|(best|top|favou?rite|choice) first"
)
_RANK = f"{ORDER}|{CHOICE}"
_WORST = (
    "least|last|lowest|worst|wenigsten|letzte[a-z]?|niedrigste[a-z]?|moins|dernier|menos|ultim[ao]"
    "|meno|mind?st|laagste|lagst|lavest|vahiten|najmniej|najnizsz[ay]|nejmene|nejnizsi|legkevesbe"
    "|en (az|dusuk)|наименее|меньше всего|наименш|наинижч|最低|最不"
)
_BEST = (
    "best|most|first|top|highest|favou?rit[aeo]?|liebsten|meisten|erste[a-z]?|hochste[a-z]?|plus"
    "|premier|prefere|mas|mais|primei?r[ao]?|preferid[ao]|meest|liefst|piu|hoogste|mest|helst"
    "|hogst|høyest|eniten|mieluisin|najbardziej|najwyzsz[ay]|nejvice?|nejvyssi|leginkabb"
    "|en (cok|yuksek)|наиболее|больше всего|наибільш|наивищ|最高|最想|最喜"
)
_MEANS = r" ?[=:]| [-–] | (?:is|being|for|means|ist|für|est|pour|es|el|para)\b"
# The 5 of `5 = best` is a point of the scale. The 3 of `your 3 favourites` or `top 3:` is not.
_POINT = re.compile(rf"(?<!top )\b(1\b|\d\d?(?={_MEANS})|^\d\d?(?= ?\())")
_BETWEEN_CLAUSES = re.compile(
    rf"[,;/\n]|\.\s|\s(?:to|and|und|bis|à|et|y|e|hasta|tot)\s(?!\d+ ?\()|(?=\b\d\d?(?:{_MEANS}))"
)
_SAMPLE = 20  # texts of a column


def favourite_end(grid: dict[Column, str]) -> End | None:
    """Which number is the favourite, if the question or the cells say so.

    `grid` has the words in each column's header that name its programme.
    """
    if not any(re.match(r"\d+([.,]\d*)?($|\s*[-–=:(])", text) for text in _texts(grid)):
        return "lowest"  # "1st choice" is no rating.
    if ends := stated_ends(grid):
        return ends.pop() if len(ends) == 1 else None
    question = _question(grid)
    if says(question, _RATE):
        return "highest"
    has_a_scale = set(_POINT.findall(question)) - {"1"} or re.search(r"\d ?\(\D", question)
    return "lowest" if says(question, _RANK) and not has_a_scale else None


def stated_ends(grid: dict[Column, str]) -> set[End]:
    """Only where the form explains its scale, as in `5 = best`."""
    clauses = [*_BETWEEN_CLAUSES.split(_question(grid)), *_texts(grid)]
    return set(filter(None, map(_end_in, clauses)))


def stated_end(header: str) -> End | None:
    """The same for one column: `Seniority (1 = most senior)`."""
    ends = set(filter(None, map(_end_in, _BETWEEN_CLAUSES.split(header[:1000].lower()))))
    return ends.pop() if len(ends) == 1 else None


def asks_for_an_order(header: str) -> bool:
    return says(header, _RANK)


def _question(grid: dict[Column, str]) -> str:
    """In a header of two rows, a column may go by its programme alone.

    The text above it may be a neighbour's note, so it counts only if it asks and explains too.
    """
    column, name = next(iter(grid.items()))
    own, *others = (h[:1000].replace(name, " ").rstrip(" -–—:[]()").lower() for h in column.names)
    asking = (text for text in others if says(text, f"{ORDER}|{_RATE}") and stated_end(text))
    return own or next(asking, "")


def _texts(grid: dict[Column, str]) -> set[str]:
    return {text for column in grid for text in column.texts.head(_SAMPLE)}


def _end_in(clause: str) -> End | None:
    """`1 = most wanted` and `5 = least wanted` both make the lowest number the favourite."""
    numbers = _POINT.findall(clause)
    said = re.search(whole_word(f"({_WORST})|{_BEST}"), plain(clause))
    if len(numbers) != 1 or numbers == ["0"] or said is None:  # 0 is the worst on either scale.
        return None
    is_best = said[1] is None
    return "lowest" if is_best == (numbers == ["1"]) else "highest"
