"""The localization methods, one a module. `localize.LOCATORS` lists them."""
