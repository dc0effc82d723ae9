"""The inner loops of learning, in the Python that `execute.kernels` describes."""
