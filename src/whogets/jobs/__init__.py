"""One folder for each job, named after its command."""
