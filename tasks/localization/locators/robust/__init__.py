"""A locator for maps that may be wrong in any way, which gives probabilities."""

from spreadlab.tasks.localization.locators.robust.posterior import credible_set, robust

__all__ = ["credible_set", "robust"]
