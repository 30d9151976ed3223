"""The stages of a job, in order, as the terminal and the browser call them."""

STAGES = {
    "read": "Reading the files",
    "rank": "Ranking",
    "solve": "Working out who gets what",
    "tabulate": "Making the tables",
    "verify": "Checking the result",
    "write": "Writing the report and the files",
}
