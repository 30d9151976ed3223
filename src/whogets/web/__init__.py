"""`whogets serve`: a form in, one call of the public library, a page out."""
