"""Seeded random admissions that add an office's policy to all that `markets` mixes.

That is formulas, tiers, tickets, families, pools' own rankings and the nearest school.
"""

from markets import TIES, Maker

VALUES = {
    "top_two": "best(2, maths, physics, music)",
    "mean": "round((maths + physics) / 3, 1)",
    "weight": "1 + 4 * athlete + (2 if category == 'SC' else 0)",
    "age": "year + 5",
    "km": "grid_distance(x, y, programme.x, programme.y)",
    "walk": "km + programme.detour + detour",
    "bonus": "total + 2 * (home == programme.district)",
}
SHARED_KEYS = ["top_two", "mean", "sworn", "year"]
PROGRAMME_KEYS = ["km", "km", "bonus"]
SHARED_GROUPS = ["category in ['SC', 'ST'] or athlete", "not female", "mean >= 1", {"sworn": True}]
PROGRAMME_GROUPS = ["programme in sibling_at", "home in programme.catchment", "km < 3 or female"]
SIBLING = "sibling_placed()"
SIBLING_TIERS = [SIBLING, {"follows": True}]
YEARS = ["1", "2", "10"]


class PolicyMaker(Maker):
    def __init__(self, seed, people=(12, 40), programmes=(2, 7), **fixed):
        """`fixed` may also settle place (of the leftover), families, order, twins and seats."""
        self.fixed, self.years = fixed, ["1"]
        super().__init__(seed, people, programmes, **fixed)

    def settle(self):
        """Choose the rules that limit which others can go with them."""
        fixed = self.fixed
        places = ["none", "none"]
        if self.ties != "reject-all":
            places += ["nearest", "nearest"]
        if self.ties not in ("reject-all", "lottery-per-programme"):
            places.append("most-vacant")
        self.most_seats = fixed.get("seats", self.most_seats)
        self.place = fixed.get("place", self.pick(places))
        self.leftover = self.place != "none"
        self.families = fixed.get("families", self.chance(0.7))
        self.order = self.families and fixed.get("order", self.chance(0.5))
        twins = self.families and self.ties != "reject-all" and self.chance(0.45)
        self.twins = fixed.get("twins", twins)
        self.minimums = self.minimums and not self.twins
        if self.order:
            self.years = YEARS[: self.pick([2, 2, 3])]
        # A leftover seat in another stage's programme would have the next round refused.
        self.year_is_required = self.order and (self.leftover or self.chance(0.4))

    # Rules

    def rules(self):
        self.settle()
        rules = super().rules()
        rules["values"] = dict(VALUES)
        if not self.leftover:
            rules["values"]["place"] = "choice_number()"
        if self.families and self.place != "most-vacant":
            rules["values"]["follows"] = SIBLING
        self.add_ranking(rules)
        if self.families:
            rules["families"] = {"id": "family", "twins": "exceed" if self.twins else "split"}
        if self.order:
            rules["families"]["order"] = self.pick(["year desc", "year desc", "age asc"])
        if self.year_is_required:
            rules["eligibility"] = "year == programme.year"
        elif self.chance(0.2):
            rules["eligibility"] = f"({self.condition()}) or maths >= programme.min_maths or sworn"
        if self.place == "nearest":
            rules["leftover"] = {"place": "nearest", "distance": self.pick(["km", "walk", "walk"])}
        return rules

    def add_ranking(self, rules):
        ranking = rules["ranking"]
        if self.chance(0.7):
            ranking["by"] = self.keys(0, 2) + self.some(ranking["by"], 0, 1)
        if self.ties.startswith("lottery") and self.chance(0.7):
            ranking["tickets"] = self.pick(["weight", "tickets"])
        conditions = [*SHARED_GROUPS, {"category": "OBC"}]
        if self.place != "most-vacant":
            conditions += [*PROGRAMME_GROUPS, {"local": True}]
        if not self.leftover:
            conditions += ["choice_number() == 1", "interview > 1"]
        conditions = self.some(conditions, 1, 3) if self.chance(0.6) else []
        if "follows" in rules["values"] and self.chance(0.8):
            conditions.insert(self.pick([0, 0, 1]), self.pick(SIBLING_TIERS))
        if conditions:
            rules["tier"] = [{"name": f"Tier {n}", "only": c} for n, c in enumerate(conditions, 1)]

    def keys(self, least, most):
        names = list(SHARED_KEYS)
        if self.place != "most-vacant":
            names += PROGRAMME_KEYS
            if self.families and not (self.order and self.blanks == "ineligible"):
                names.append("follows")
        if not self.leftover:
            names += ["place", "place"]
        names = dict.fromkeys(self.some(names, least, most))
        return [f"{name} {self.pick(['desc', 'asc'])}" for name in names]

    def condition(self):
        """A formula that may decide who qualifies."""
        formulas = [each for each in SHARED_GROUPS + PROGRAMME_GROUPS if isinstance(each, str)]
        if self.families and not self.order and self.place != "most-vacant":
            formulas.append(f"{SIBLING} or athlete")
        if not self.leftover:
            formulas.append("choice_number() <= 2")
        return self.pick(formulas)

    def quota(self, name, *columns):
        quota = super().quota(name, *columns)
        return quota | {"only": self.condition()} if self.chance(0.4) else quota

    def pool_rules(self):
        pools = super().pool_rules()
        for pool in pools:
            if pool["name"] != "OPEN" and self.chance(0.5):
                pool["extra"] = True
            if self.chance(0.25):
                pool["by"] = self.keys(0, 2)
            elif pool["name"] != "OPEN" and self.chance(0.25):
                pool |= {"only": "not blank(trial)", "by": ["trial desc"]}
        return pools

    # Tables

    def programme(self, number):
        return super().programme(number) | {
            "institute": self.pick(["Hill", "Hill", "hill", "Vale", ""]),
            "name": f"School {number}",
            "year": self.pick(self.years),
            "catchment": self.pick(["Leith; Oslo", "évry", "Évry|Leith", ""]),
            "detour": self.pick(["0", "0", "0", "0.5", "2", "2", ""]),
            **self.address(),
        }

    def address(self):
        return {"x": self.pick("0134"), "y": self.pick("034")}

    def values(self):
        schools = self.some(self.market.programmes, 0, 2)
        return super().values() | {
            "music": self.pick([*self.marks, ""]),
            "trial": self.pick(["1", "2", "2.5", "", ""]),
            "sworn": self.pick(["yes", "no", "No"]),
            "tickets": self.pick(["1", "1", "2", "3", "12", "100"]),
            "sibling at": "; ".join(row[self.pick(["programme", "name"])] for row in schools),
            "detour": self.pick([*"0000001", ""]),
            **self.address(),
        }

    def add_applicant(self):
        """Many are the brother or sister of somebody earlier, and some of those a twin."""
        who, earlier = self.ids.pop(), self.market.applicants
        row = self.values() | {"id": who, "year": self.pick(self.years)}
        row["family"] = self.pick([f"F{len(earlier)}", f"f{len(earlier) - 1}", ""])
        elder = self.pick(earlier) if earlier and self.chance(0.55) else None
        if elder and self.chance(0.5):
            earlier.append(elder | {"id": who, "tickets": self.pick([elder["tickets"], "2"])})
            theirs = [c for c in self.market.choices if c["applicant"] == elder["id"]]
            self.market.choices += [choice | {"applicant": who} for choice in theirs]
            return
        earlier.append(row | {"family": elder["family"]} if elder else row)
        self.market.choices += self.list_for(who)

    def list_for(self, who):
        """Short lists leave work for the leftover round. Stages keep to their own programmes."""
        wishes = super().list_for(who)
        if self.order and not (self.year_is_required and self.chance(0.2)):
            year = next(row["year"] for row in self.market.applicants if row["id"] == who)
            others = {row["programme"] for row in self.market.programmes if row["year"] != year}
            wishes = [wish for wish in wishes if wish["programme"] not in others]
        return wishes[: self.pick([0, 1, 1, 2])] if self.leftover and self.chance(0.6) else wishes

    # Later rounds

    def seats_given_elsewhere(self, judge):
        past = super().seats_given_elsewhere(judge)
        for who, (programme, _) in list(past.held.items()):
            if judge.applicants[who]["year"] != judge.programmes[programme]["year"]:
                del past.held[who]
        return past


def mixed(seed):
    return PolicyMaker(f"policy {seed}", ties=TIES[seed % len(TIES)], pools=seed % 4).market


def following(seed):
    """Stages, in which an elder's seat puts the younger in the first tier."""
    fixed = {"ties": TIES[seed % len(TIES)], "families": True, "order": True, "seats": 9}
    place = "nearest" if seed % len(TIES) in (0, 2) else "none"
    market = PolicyMaker(f"following {seed}", (60, 80), (6, 8), place=place, **fixed).market
    market.rules["tier"] = [{"name": "Sibling", "only": SIBLING}]
    for number, row in enumerate(market.applicants):
        row["family"] = f"F{number // 3}"
    return market


def first_preference_first(seed):
    """With no other key, so that most seats come down to the families' tie-break."""
    fixed = {"ties": TIES[seed % len(TIES)], "families": True, "order": False, "seats": 6}
    market = PolicyMaker(f"first {seed}", place="none", **fixed).market
    market.rules["ranking"]["by"] = ["place asc"]
    return market


def mostly_unplaced(seed):
    """Few have made any choice, so the nearest round gives out most of the seats."""
    fixed = {"ties": TIES[seed % 4], "place": "nearest", "seats": 4}
    market = PolicyMaker(f"nearest {seed}", (30, 50), (8, 14), **fixed).market
    market.choices = market.choices[:5]
    return market
