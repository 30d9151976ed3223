"""The put-away job: packages into racks."""
