"""The stated limits, each above real use. docs/limits.md lists them for users."""

ROWS = 100_000_000
COLUMNS = 2_000
LINE_BYTES = 2_000_000
CELL_CHARACTERS = 32_767  # as in a spreadsheet
ID_CHARACTERS = 200
DIGITS = 40  # on each side of the decimal mark
HEADER_SEARCH_ROWS = 50

WORKBOOK_UNPACKED_BYTES = 1_000_000_000
WORKBOOK_CELLS = 50_000_000
SHEET_ROWS = 1_048_576  # the most that a spreadsheet opens
ROSTER_SHEETS = 10_000
TEMPLATE_BYTES = 100_000
FORM_ROWS = 20_000  # of a workbook to fill in that nobody has asked for

UPLOAD_BYTES = 1_000_000_000  # all the files sent to `whogets serve` at once
ARCHIVE_BYTES = 5_000_000_000  # an uploaded result, unpacked

RULES_BYTES = 1_000_000
RULES_NESTING = 10
SCORES_AND_FLAGS = 100  # and values, all together
FORMULA_CHARACTERS = 10_000
FORMULA_DEPTH = 40
FORMULA_FACTORS = 40  # numbers multiplied or divided together, through all the values used
TIERS = 100
TICKETS = 100
STAGES = 100

# A proposal has a pool, a rank and an applicant in 63 bits: 19 + 22 + 22.
APPLICANTS = 4_000_000
POOLS = 500_000  # programmes times the pools of each
SEATS = 10**12
MINIMUMS_PER_POOL = 12

DRAWS = 10_000_000  # for the odds
WORKERS = 256  # that are started on this computer

CHOICES_TO_ASSIGN = 500_000
UNLISTED_PAIRS = 20_000_000  # kinds of people times programmes, each tested for eligibility
SECONDS = 86_400  # that `assign` may be given to search

PACKAGES = 2_000_000
RACKS = 200_000
RESPONSES = 200_000  # to a form, and names on a roster
