"""Compiles kernels, and runs them with their arrays laid out in one memory."""

import hashlib
import sys
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import wasmtime
from numpy.typing import ArrayLike, NDArray

from gbdsl.analysis.cache import cache_path, read_cached, write_cached
from gbdsl.analysis.execute.wasm.pages import give_back, use_huge_pages
from gbdsl.analysis.execute.wasm.translate import Kernels

PAGE = 1 << 16


class Code(NamedTuple):
    module: wasmtime.Module
    kernels: Kernels


def _new_engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    if _address_space_is_limited():
        # By default each memory sets aside over 4 GB of addresses, to spare its bounds checks.
        config.memory_reservation = 0
        config.memory_reservation_for_growth = 16 << 20
        config.memory_guard_size = PAGE
    # A pool of compiler threads would not outlive a fork, and the child would wait for ever.
    config.parallel_compilation = False
    return wasmtime.Engine(config)


def _address_space_is_limited() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


# Code runs only in the engine that compiled it, so all threads must share one.
ENGINE = _new_engine()


def compile_code(kernels: Kernels, game: str = "") -> Code:
    """The machine code is cached. The engine refuses any that another version or set-up made."""
    digest = hashlib.sha256(kernels.digest + game.encode() + bytes(_address_space_is_limited()))
    path = cache_path("code", digest.hexdigest())
    if compiled := read_cached(path):
        with suppress(wasmtime.WasmtimeError):
            return Code(wasmtime.Module.deserialize(ENGINE, compiled), kernels)

    text = f'(module (memory (export "memory") 1)\n{kernels.text}\n{game})'
    module = wasmtime.Module(ENGINE, text)
    write_cached(path, module.serialize())
    return Code(module, kernels)


class Machine:
    """One running copy of some code, for one thread at a time."""

    def __init__(self, code: Code) -> None:
        self._store = wasmtime.Store(ENGINE)
        self._exports: Any = wasmtime.Instance(self._store, code.module, []).exports(self._store)
        memory = self._exports["memory"]
        assert isinstance(memory, wasmtime.Memory)
        self._memory = memory
        self._dtypes = code.kernels.arrays
        # Each array's address and length.
        self._arrays: dict[str, tuple[int, int]] = {}
        self._used = 0

    def call(self, function: str, *arguments: float) -> Any:
        return self._exports[function](self._store, *arguments)

    def __getitem__(self, number: str) -> Any:
        return self._exports[number].value(self._store)

    def __setitem__(self, number: str, value: float) -> None:
        self._exports[number].set_value(self._store, value)

    def allocate(self, **lengths: int) -> None:
        """Give arrays new room, full of zeros. Pages cost nothing until they are touched."""
        for name, length in lengths.items():
            self._arrays[name] = self._used, length
            self[name] = self._used
            self._used += -(-length * np.dtype(self._dtypes[name]).itemsize // 8) * 8

        missing = -(-self._used // PAGE) - self._memory.size(self._store)
        try:
            self._memory.grow(self._store, max(missing, 0))
        except wasmtime.WasmtimeError as failure:
            raise MemoryError from failure
        for name in lengths:
            use_huge_pages(self.view(name))

    def put(self, **arrays: ArrayLike) -> None:
        for name, items in arrays.items():
            array = np.asarray(items, self._dtypes[name])
            self.allocate(**{name: len(array)})
            self.view(name)[:] = array

    def enlarge(self, name: str, length: int) -> None:
        address, old_length = self._arrays[name]
        if length > old_length:
            self.allocate(**{name: length})
            old = self._view_at(name, address, old_length)
            self.view(name)[:old_length] = old
            give_back(old)

    def discard(self, *names: str) -> None:
        """Free the memory of these arrays. They keep their room, but not what they held."""
        for name in names:
            give_back(self.view(name))

    def alias(self, name: str, other: str) -> None:
        self._arrays[name] = self._arrays[other]
        self[name] = self[other]

    def length(self, name: str) -> int:
        return self._arrays[name][1]

    def view(self, name: str) -> NDArray[Any]:
        """The array itself. Never keep it: memory may move at the next allocation."""
        return self._view_at(name, *self._arrays[name])

    def _view_at(self, name: str, address: int, length: int) -> NDArray[Any]:
        buffer = memoryview(self._memory.get_buffer_ptr(self._store))
        return np.frombuffer(buffer, self._dtypes[name], length, address)
