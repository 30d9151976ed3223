"""From a market and its rules to a frozen instance, and from a draw to priorities."""
