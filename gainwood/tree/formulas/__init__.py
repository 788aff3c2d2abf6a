"""Trees with a short formula in each leaf: the model, and the learner that finds one."""
