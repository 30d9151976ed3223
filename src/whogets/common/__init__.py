"""What every layer needs: errors, text, limits and arrays."""
