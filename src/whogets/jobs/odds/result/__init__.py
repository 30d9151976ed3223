"""What a run of many draws stores, publishes and says."""
