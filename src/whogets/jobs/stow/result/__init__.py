"""What is published: the tables, the notices, the summary, the report and `why`."""
