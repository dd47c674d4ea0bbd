"""What reports share: means, tables, the page and its folder."""
