"""A made-up market, and rules files for it with every kind of rule, written in several ways."""

APPLICANTS = """\
Class,Roll no,First,Last,Family,Grade,score,trial,meals,area,x,y,choice 1,choice 2
A,1,Ada,King,F1,5,90,,no,town,0,0,North,South
A,2,Bo,King,F1,1,10,7,no,town,0,0,North,South
A,3,Cy,Li,,1,80,,yes,farm,9,1,North,
B,4,Di,Roy,F2,1,70,9,yes,farm,4,4,North,
B,5,Ed,Roy,F2,1,70,,no,farm,4,4,North,
B,6,Flo,Oak,,5,60,3,no,town,8,0,North,
"""
PROGRAMMES = "School,Grade,Seats,x,y\nNorth,1,2,0,0\nNorth,5,1,0,0\nSouth,1,1,9,0\nSouth,5,1,9,0\n"
RULES = {
    "sections": """\
# Agreed by the board.
eligibility = "grade == programme.grade"

[columns]
id = ["Class", "Roll no"]
name = ["First", "Last"]
programme = ["School", "Grade"]

[[tier]]
name = "Sibling"
only = "sibling_placed()"

[values]
weight = "3 if meals else 1"
metres = '''
grid_distance(x, y,
              programme.x, programme.y)'''

[[tier]]  # added in May
name = "Rural"
only = { area = "farm" }

[ranking]
by = ["metres  asc"]
ties = "lottery"
seed = "first line\\nsecond line"
tickets = "weight"

[families]
id = "Family"
twins = "exceed"
order = "Grade desc"

[leftover]
place = "nearest"
distance = "metres"
""",
    "pools, and no ranking": """\
columns.programme = ["School", "Grade"]

[[pool]]
name = "Open"
seats = "rest"
only = "score > 0"

[[pool.minimum]]
name = "Meals"
seats = "50%"
only = "meals"

[[pool]]
name = "Sport"
seats = 1
extra = true
only = "not blank(trial)"
by = ["trial desc"]
""",
    "inline": """\
columns = { programme = ["School", "Grade"], name = ["Last"] }
ranking = { ties = "lottery", seed = "s" }
tier = [{ name = "Meals", only = "meals" }]
pool = [
  { name = "Open", seats = "rest" },
  { name = "Rural", seats = 1, only = { area = "farm" }, by = [] },
]
""",
}
