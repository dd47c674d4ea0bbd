"""The `Network`, and what both papers do with one: searches, statistics and generators."""
