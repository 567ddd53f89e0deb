"""Random numbers that are the same on every machine, and in every release of numpy."""

import numpy as np

from id3compile.learner.source import Floats


def uniform(seed: int, size: int) -> Floats:
    """In [0, 1). numpy promises a stable stream for its raw bits, but not for its distributions."""
    return (np.random.PCG64(seed).random_raw(size) >> 11) / 2**53
