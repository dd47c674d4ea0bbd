"""The localization methods, one a module. `localize.METHODS` lists them."""
