"""Speed as ratios to other programs, all measured in one run. See docs/performance.md."""
