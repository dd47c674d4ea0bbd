"""The kinds of study, a folder each. `registry.py` lists them."""
