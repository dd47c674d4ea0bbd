"""A user's own callable: finding it in a file, recognizing it later, getting it to workers."""
