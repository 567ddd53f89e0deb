"""Learn a decision tree from a table and compile it to verified Python, SQL and JSON rules."""

from id3compile.api import (
    Model,
    cross_validate,
    diff,
    entropy,
    from_dict,
    from_sklearn,
    gains,
    learn,
    load,
)
from id3compile.errors import DataError, Id3Error, ModelError, RecordError, VerificationError

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Id3Error",
    "Model",
    "ModelError",
    "RecordError",
    "VerificationError",
    "cross_validate",
    "diff",
    "entropy",
    "from_dict",
    "from_sklearn",
    "gains",
    "learn",
    "load",
]
