"""Choose each package's rack. NumPy arrays in and out: no files, no tables, no sentences."""
