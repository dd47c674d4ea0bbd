"""The account in which a spread crosses a plain graph hop by hop, on a map that may be wrong."""
