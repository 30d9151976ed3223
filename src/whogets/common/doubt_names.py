"""Every kind of doubt. A doubt is a notice that could change who gets what.

The names are public: users put them in `accept`. The words are for a report that anyone may read.
"""

DOUBTS = {
    # A rule that does nothing, or everything.
    "idle-rule": "A rule holds for nobody, or for everybody.",
    "no-seats": "A pool or a minimum has no seats anywhere.",
    "nobody-qualifies": "Nobody who wants one of the programmes qualifies for it.",
    "no-choices": "Nobody has a choice.",
    "no-responses": "The responses file has no response in it.",
    # A test that a cell only partly meets.
    "partial-match": "A cell lists several values, and a rule tests it as one.",
    "yes-or-no": "A rule tests for one spelling of yes or no, and a cell has another.",
    "spelling": "One slot, or one set of programmes, may be spelt in two ways.",
    # Nothing fair decides.
    "id-order": "Nothing but the order of the ids decides who gets a seat.",
    "placeholder-seed": "The lottery's seed is still the placeholder.",
    # A column that reads two ways.
    "rank-or-marks": "Another column could have been meant as the ranking.",
    "ratings": "The numbers in the grid of choices could be either ratings or ranks.",
    "choice-columns": "Which columns hold the choices could be read another way.",
    "skipped-choices": "A choice that was skipped may mean one of the programmes.",
    "decimal-mark": "A number could be read with another decimal mark.",
    "percentage": "A percentage could be read as an amount, or as a share.",
    "unused-column": "A column that is not used looks as if it should be.",
    "column-role": "A column could have been meant for something else.",
    "unchecked-guess": "A setting in the rules is a guess that nobody has checked.",
    # One person twice.
    "same-person": "Two rows may be one person.",
    "family": "Some applicants may be in the wrong family.",
    # A row that may not be data.
    "not-data": "A row that was read as data may be a total, a note or a header.",
    "header": "Another row could be the header, or there may be none.",
    # A change between rounds.
    "other-round": "The responses may not answer the round before.",
    "other-programme": "A response may be meant for another programme.",
    "two-responses": "Somebody has two responses that contradict each other.",
    "changed-rules": "The ranking or its seed is not that of the round before.",
    "moved-rows": "People are known by the numbers of their rows, which may have changed.",
}
OF_ONE_ROUND = (
    "no-responses",
    "other-round",
    "other-programme",
    "two-responses",
    "changed-rules",
    "moved-rows",
)
"""The doubts that are about a round's responses and rules, rather than about the tables."""
