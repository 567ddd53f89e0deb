"""Learn a decision tree from a table and compile it to verified Python, SQL and JSON rules."""

from id3compile.api import Model, entropy, from_dict, gains, learn, load
from id3compile.errors import DataError, Id3Error, ModelError, RecordError, VerificationError

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Id3Error",
    "Model",
    "ModelError",
    "RecordError",
    "VerificationError",
    "entropy",
    "from_dict",
    "gains",
    "learn",
    "load",
]
