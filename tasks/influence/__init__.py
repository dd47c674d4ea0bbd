"""Who spreads best: rankings, and the competition between them."""
