"""The columns of a form's export and of a roster. A header may be a whole question."""

from whogets.tables.headers import Role
from whogets.tables.table import Column


def _containing(*patterns: str, never: str) -> str:
    """Any header that holds all of these patterns as whole words, and not that one."""
    required = "".join(rf"(?=.*\b({pattern})\b)" for pattern in patterns)
    forbidden = rf"(?!.*\b({never})\b)"
    return f"{required}{forbidden}.*"


_CLASS = "class|classroom|section|group|period|course|homeroom"
_PERSON = "student|pupil|reader"
_SURNAME = "(last|family|second) ?(name|initial)|surname"
_WHOLE_NAME = f"(first|given|full)( ?name)?|name (and |with |plus )?({_SURNAME})"
DAILY = "(a|per|each|every|pages?) (day|night|evening)|daily|nightly|ppd"
_SO_FAR = "already|so far|to date|until now|up to now|have you read"
NOT_A_TOTAL = (
    f"{DAILY}|left|remain(ing)?|to go|still|unread|today|tonight|yesterday|last (night|time)"
    "|(this|that) (morning|evening|session)|weeks?|weekly|weekend|months?|since"
)
"""Words that make a number of pages something other than all those read so far."""
_NAME = "|".join(
    [
        f"({_PERSON})s?|who are you",
        _containing(_WHOLE_NAME, "(first|full|sur)?names?", never="parent|teacher|guardian"),
        _containing(
            "names?",
            never=f"{_SURNAME}|{_CLASS}|book|teacher|parent|guardian|user|school|file|author",
        ),
    ]
)
_SURNAME_ALONE = _containing(_SURNAME, never=f"{_WHOLE_NAME}|parent|teacher|guardian|author")
_CLASS_CODE = _containing(f"({_CLASS})(code|id)?", never="pages?|books?|read|enjoy|like|comments?")
_OTHER_CLASS = "form|grade|year|set|stream|division|house|klasse|classe|clase|curso|turma|grupo"
FURTHER_CLASS_HEADERS = "|".join(
    [
        f"((your|school|tutor) )?({_OTHER_CLASS})( (or )?({_OTHER_CLASS}|level))?",
        _containing(
            _OTHER_CLASS, "are you in|is your|s your", never="pages?|books?|read|birth|last"
        ),
    ]
)
FURTHER_NAME_HEADERS = "forenames?|child|learner|nombre|nome|nom|naam|vorname"
"""Both count only where no usual header is found."""

FORM = {
    "name": Role("the reader's name", _NAME, "name"),
    "pace": Role(
        "the pages read a day",
        "|".join(
            [
                "pages|(reading )?(pace|speed|rate)|ppd|daily reading",
                _containing("pages?", DAILY, never="weeks?|weekly|minutes|hours"),
            ]
        ),
        "pages per day",
        likely=Column.is_numeric,
    ),
    "surname": Role("the reader's surname", _SURNAME_ALONE, "surname"),
    "class": Role("the class code", _CLASS_CODE, "class"),
    "read": Role(
        "the pages read already",
        "|".join(
            [
                "read|pages (read|done|finished)|current page",
                "already read|read already|read so far",
                "(what|which) page (are you|have you).*",
                _containing("pages", _SO_FAR, never=NOT_A_TOTAL),
            ]
        ),
        "pages read",
    ),
    "timestamp": Role(
        "the time of the answer",
        "time ?stamp|(completion|submission|submit) (time|date)|(date )?submitted( at| on)?"
        "|date( (and )?time)?",
        "timestamp",
    ),
}
ROSTER = {
    "roster_name": Role("the student's name", _NAME, "name"),
    "roster_surname": Role("the student's surname", _SURNAME_ALONE, "surname"),
    "roster_class": Role("the class code", _CLASS_CODE, "class"),
}
