"""The default locator: it weighs several accounts of a spread, and gives probabilities."""

from spreadlab.tasks.localization.locators.robust.credible import credible_set
from spreadlab.tasks.localization.locators.robust.weighing import robust

__all__ = ["credible_set", "robust"]
