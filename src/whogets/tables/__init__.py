"""Files and frames in; clean tables that remember each cell's place out."""
