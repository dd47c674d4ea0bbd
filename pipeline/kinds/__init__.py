"""The kinds of study, a folder each. `table.py` lists them."""
