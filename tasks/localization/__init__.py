"""A trial is five stages, a module each: build, propagate, perturb, localize and score."""
