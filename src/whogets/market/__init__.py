"""Who wants what: applicants, programmes, choices and values, read once for a job."""
