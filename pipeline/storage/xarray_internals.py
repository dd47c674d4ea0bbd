"""Compressed chunks as a lazy array: all that we use of xarray beyond its public interface.

It is the way that xarray's guide to backends gives.
"""

from typing import Any

import numpy as np
from xarray.backends import BackendArray
from xarray.core import indexing

from spreadlab.storage.chunks import Box, Chunks


def lazy_array(chunks: Chunks, box: Box) -> Any:
    lazy: Any = indexing.LazilyIndexedArray(_Packed(chunks, box))
    return indexing.CopyOnWriteArray(lazy)


class _Packed(BackendArray):
    def __init__(self, chunks: Chunks, box: Box) -> None:
        self._chunks, self._box = chunks, box[: len(chunks.lengths)]
        self.shape, self.dtype = tuple(map(len, self._box)), chunks.fill.dtype

    def __getitem__(self, key: Any) -> Any:
        outer = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, outer, self._unpack)

    def _unpack(self, key: tuple[Any, ...]) -> np.ndarray:
        picked = [positions[each] for positions, each in zip(self._box, key, strict=True)]
        values = self._chunks.get(tuple(map(np.atleast_1d, picked)))
        return values.reshape([len(each) for each in picked if each.ndim])
