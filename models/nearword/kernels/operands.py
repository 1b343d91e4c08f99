"""What a kernel takes besides `int`, `float`, `bytes` and named tuples: contiguous arrays of one type and rank."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = Annotated[NDArray[Any], np.uint8, 1]
Int32s: TypeAlias = Annotated[NDArray[Any], np.int32, 1]
UInt32s: TypeAlias = Annotated[NDArray[Any], np.uint32, 1]
Int64s: TypeAlias = Annotated[NDArray[Any], np.int64, 1]
Float32s: TypeAlias = Annotated[NDArray[Any], np.float32, 1]
Float64s: TypeAlias = Annotated[NDArray[Any], np.float64, 1]

Int8Rows: TypeAlias = Annotated[NDArray[Any], np.int8, 2]
Int16Rows: TypeAlias = Annotated[NDArray[Any], np.int16, 2]
Int32Rows: TypeAlias = Annotated[NDArray[Any], np.int32, 2]
Int64Rows: TypeAlias = Annotated[NDArray[Any], np.int64, 2]
Float32Rows: TypeAlias = Annotated[NDArray[Any], np.float32, 2]
Float32Stack: TypeAlias = Annotated[NDArray[Any], np.float32, 3]

#: Inside a kernel, `bytes` is an array too.
Utf8: TypeAlias = bytes | Bytes
