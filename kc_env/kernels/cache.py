"""numba's disk cache, made to survive a power cut or a full disk.

Whatever cannot be read back exactly as it was written is compiled again. numba itself would raise,
or hand damaged machine code to LLVM.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class CheckedCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._cache_file._source_stamp
        self._cache_file: Any = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it needs to compile, which takes a fifth of a second.

        A kernel that is only loaded needs none of it, since it runs without numba's runtime.
        """
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # the kernel runs all the same, and the next process compiles again
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A function's index (.nbi) and its code (.nbc), one file for each signature.

    The code is stored with its own key, because an index that was started afresh can point at a
    file that still holds another signature's.
    """

    def save(self, key: Any, code: Any) -> None:
        entry = self._dump((key, code))
        super().save(key, (zlib.crc32(entry), entry))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise anything
            checksum, entry = super().load(key)
            if checksum == zlib.crc32(entry):
                stored_key, code = pickle.loads(entry)
                return code if stored_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            index = super()._load_index()
            names = {self._data_name(number + 1) for number in range(len(index))}
            if set(index.values()) == names:
                return dict(index)
        return {}
