"""From the cleaned tables and the rules to what the solver is given."""
