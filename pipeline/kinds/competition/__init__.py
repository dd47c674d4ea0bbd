"""The second paper: rankings computed once a network, then a bag of matches."""
