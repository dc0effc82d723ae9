"""The inner loops of the solver. `gbdsl.analysis.execute.kernels` says how they are written."""
