"""Seeded random formulas over every operation, and a market of awkward cells to try them on."""

from random import Random

from markets import DATES, MARKS, TIMES, YES_OR_NO
from reference import Market

TEXTS = ["SC", "sc", " ST ", "Évry", "ÉVRY", "St Mary, Leith", "A", "7", ""]
CODES = ["7", "07", "7.0", "8", "12.5", "12.50", "A", "7A", "-1", ""]
LISTS = [
    *["SC; ST", "sc|évry", "A, 7, 8", "ST\n12.5", "07;-1", "7A", "St Mary, Leith", ""],
    *["P1; P2", "p3", "School 0| P4", "school 2\nSchool 5", "P10, School"],
]
GRADES = ["A", "a", "B", "C", ""]
LITERALS = [
    "0",
    "1",
    "2",
    "7",
    "0.5",
    "0.1",
    "12.5",
    "0.005",
    "100",
    "3",
    str(2**63),
    f"0.{'3' * 21}",
]
QUOTED = ['"SC"', '"st"', '"évry"', '"7"', '"07"', '"A"', '"St Mary, Leith"', '"class"']
DAYS = ['date("2008-02-29")', 'date("2008-02-29 09:30")', 'date("1969-12-31")']
PLACES = ["51.5", "51.51", "-33.8688", "0", "89.9", "-0.12", "-51.5", ""]
MERIDIANS = ["-0.12", "-0.1", "151.2093", "179.99", "-179.88", "0", ""]

# What may stand in each hole. A form's own holes are filled in turn, and at the greatest depth
# only the leaves are used.
LEAVES = {
    "number": [
        *["maths", "Maths", "physics", "class", "second_mark", "interview"],
        *["programme.weight", "programme.pass", "choice_number()"],
        # Held directly against a fraction of 1, a percentage would be refused.
        *['(col("Marks (%)") + 0)', '(programme.col("Min (%)") + 0)'],
        *["{literal}", "{literal}", "-{literal}"],
    ],
    "test": ["waiver", "programme.open_day", "came", "sibling_placed()"],
    "cell": ["category", "code", "programme.region", "programme.code", "from"],
    "text": ["{cell}"],
    "date": ["born", "submitted"],
    "deadline": ["programme.born_by", "{day}"],
    "literal": LITERALS,
    "quoted": QUOTED,
    "day": DAYS,
    "list": ["sibling_at", "programme.catchment"],
    "order": ["<", "<=", ">", ">="],
    "equals": ["==", "!="],
    "within": ["in", "not in"],
}
FORMS = {
    "number": [
        "({number} + {number})",
        "({number} - {number})",
        "({number} * {number})",
        "({number} / {number})",
        "({number} / {literal})",
        "({number} - {number} + {number} * {number})",
        "(-{number})",
        "({number} + {number} * {test})",
        "({test} + {test})",
        "({number} if {test} else {number})",
        "({literal} if {test} else {test} * 1)",
        "best(1, {number}, {number})",
        "best(2, {number}, {number}, {number}, {number})",
        "min({number}, {number})",
        "max({number}, {number}, {number})",
        "round({number})",
        "round({number}, 1)",
        "round({number}, 2)",
        "round({number}, 20)",
        'lookup(grade, {{"A": {literal}, "b": -{literal}, "C": {number}}})',
        'lookup({text}, {{"SC": {literal}, "évry": {number}, "7": {literal}}}, {number})',
        "lookup(code, {{7: {literal}, 12.5: {literal}}}, {literal})",
        "lookup({number}, {{2: {literal}, 0.30: {literal}, 0: {literal}}}, {literal})",
        'lookup(programme, {{"p1": {literal}, "School 2": {literal}}}, {literal})',
        "distance(lat, lon, programme.lat, programme.lon)",
        "distance(lat, lon, 51.5, -0.1)",
        "grid_distance({number}, {number}, {number}, {number})",
    ],
    "test": [
        "({number} {order} {number})",
        "({number} {order} {number} {order} {number})",
        "({number} {equals} {number})",
        "({text} {equals} {text})",
        "({text} {equals} {quoted})",
        "(code {equals} {number})",
        "({cell} {equals} {literal})",
        "({test} {equals} (class > 1))",
        "({date} {order} {date})",
        "({date} {order} {deadline})",
        "({deadline} {order} {date})",
        "({deadline} {order} {deadline})",
        "({date} {equals} {date})",
        "({date} {equals} {deadline})",
        "({date} {within} [{day}, {day}])",
        "(programme {equals} {text})",
        '(programme {equals} "school 1")',
        "({text} {within} {list})",
        "({number} {within} {list})",
        "({quoted} {within} {list})",
        "(programme {within} {list})",
        '(programme {within} ["P1", "school 3"])',
        "({cell} {within} [{quoted}, {literal}, {quoted}])",
        "({number} {within} [{literal}, -{literal}, {literal}])",
        "({cell} {within} [{cell}, {cell}])",
        'lookup(grade, {{"A": {test}, "B": not {test}}}, {test})',
        'lookup(grade, {{"A": {test}, "B": not {test}, "C": {test}}})',
        "({test} and {test})",
        "({test} or {test} and not {test})",
        "(not {test})",
        "({test} if {test} else {test})",
        "blank({number})",
        "blank({text})",
        "blank({date})",
    ],
    "cell": ["({cell} if {test} else {cell})"],
    "text": [
        "{cell}",
        "({quoted} if {test} else grade)",
        'lookup(grade, {{"A": {quoted}, "B": {quoted}}}, {quoted})',
    ],
    "date": ["({date} if {test} else {date})", "max({date}, {date})"],
    "deadline": [
        "({deadline} if {test} else {deadline})",
        "min({deadline}, {deadline})",
        'lookup(grade, {{"A": {day}}}, {deadline})',
    ],
}


class Writer:
    """Writes well-typed formulas. Later ones may use the earlier ones by name."""

    def __init__(self, random):
        self.random, self.values, self.forms_used = random, {}, set()
        self.named = {kind: [] for kind in LEAVES}
        self.depth = 0

    def __getitem__(self, kind):
        """Something to stand in a hole of this kind."""
        if self.named[kind] and self.random.random() < 0.12:
            return self.random.choice(self.named[kind])
        deeper = kind in FORMS and self.random.random() < [1, 0.55, 0.3, 0][min(self.depth, 3)]
        form = self.random.choice(FORMS[kind] if deeper else LEAVES[kind])
        self.forms_used.add(form)
        self.depth += 1
        formula = form.format_map(self)
        self.depth -= 1
        return formula

    def add(self, kind):
        name = f"v{len(self.values)}"
        self.values[name] = formula = self[kind]
        # Only the shorter ones are shared, to stay within the limit on what is multiplied together.
        if len(formula) < 60:
            self.named[kind].append(name)
        return name


def awkward_market(seed, formulas=24, people=10):
    """Everyone is ranked by every formula, so the cut-offs and `why` give all of their values."""
    random = Random(f"formulas {seed}")
    pick = random.choice
    marks, others = [*pick(MARKS), ""], [*pick(MARKS), *pick(MARKS), ""]
    applicants = [
        {
            "id": f"A{n}",
            "maths": pick(marks),
            "physics": pick(others),
            "Class": pick(["0", "1", "2", "7", "-2.5", "0.125", "1.005"]),
            "Marks (%)": pick(["85%", "12.5%", "7%", ""]),
            "Second mark": pick(others),
            "waiver": pick(YES_OR_NO) if n else "no",
            "category": pick(TEXTS),
            "From": pick(["P1", "p2", "School 3", "school 0", "Évry", ""]),
            "code": pick(CODES),
            "grade": pick(GRADES),
            "sibling at": pick(LISTS),
            "born": pick([*DATES, ""]),
            "submitted": pick([*TIMES, ""]),
            "lat": pick(PLACES),
            "lon": pick(MERIDIANS),
            "family": pick(["F1", "F2", ""]),
        }
        for n in range(people)
    ]
    programmes = [
        {
            "programme": f"P{n}",
            "name": f"School {n}",
            "institute": "",
            "seats": "1",
            "weight": pick(others),
            "Min (%)": pick(["40%", "12.5%", ""]),
            "pass": pick(marks),
            "open day": pick(YES_OR_NO) if n else "yes",
            "region": pick(TEXTS),
            "code": pick(CODES),
            "catchment": pick(LISTS),
            "born by": pick([*DATES, "2008-02-29", "2008-02-29 09:30", ""]),
            "lat": pick(PLACES),
            "lon": pick(MERIDIANS),
        }
        for n in range(people - 2)
    ]
    choices = [
        {"applicant": row["id"], "programme": wish["programme"], "rank": str(rank)}
        | {"interview": pick(marks), "came": pick(YES_OR_NO) if rank > 1 else pick(["y", "n"])}
        for row in applicants
        for rank, wish in enumerate(random.sample(programmes, 3), 1)
    ]
    writer = Writer(random)
    for kind in ("cell", "text", "date", "deadline"):
        writer.add(kind)
    names = [writer.add(pick(["number", "test"])) for _ in range(formulas)]
    random.shuffle(names)
    rules = {
        "columns": {"programme": "programme"},
        "values": writer.values,
        "families": {"id": "family"},
        "ranking": {"by": [f"{name} {pick(['asc', 'desc'])}" for name in names], "blanks": "last"},
    }
    return Market(applicants, programmes, choices, rules), writer.forms_used
