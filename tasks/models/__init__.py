"""Random network models, one family a file. `build.MODELS` lists them."""
