"""Records: NumPy's structures, which Python fills and compiled code takes as one pointer. Nothing here needs Numba."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Record = Any
"""One item of a structured array. Python names a field as `record["name"]`, and compiled code as `record.name`."""


def record_type(**fields: Any) -> np.dtype[Any]:
    """Declare a record. Each field is given as a NumPy type, or as a type and a length for an array."""
    return np.dtype(list(fields.items()), align=True)


def new_record(kind: np.dtype[Any], **fields: ArrayLike) -> Record:
    """Make a record that is all zeros, apart from these `fields`. An array may be shorter than its field."""
    record = np.zeros(1, kind)[0]
    for name, value in fields.items():
        if kind[name].shape:
            record[name][: np.size(value)] = np.ravel(value)
        else:
            record[name] = value
    return record


def address_of(record: Record) -> int:
    """Return the address of a record in memory, which is valid for as long as the record is kept alive."""
    return int(record.base.ctypes.data)
