"""The incremental and stream forms of the East Asian codecs. `encodings` subclasses each, and gives it a `codec`."""

from __future__ import annotations

from _cjk import Coder, MultibyteCodec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import BinaryIO

_STATE_SIZE = 8
_MOST_PENDING = 8


class _Encoder(Coder):
    codec: MultibyteCodec
    _pending: str | None

    def __init__(self, errors: str | None = None) -> None:
        self._start(self.codec, errors, True)


class _Decoder(Coder):
    codec: MultibyteCodec
    _pending: bytes | None

    def __init__(self, errors: str | None = None) -> None:
        self._start(self.codec, errors, False)

    reset = Coder._reset_decoder


class MultibyteIncrementalEncoder(_Encoder):
    encode = Coder._encode

    def getstate(self) -> int:
        pending = (self._pending or "").encode()
        shifts = self._get_state().to_bytes(_STATE_SIZE, "little")
        return int.from_bytes(bytes([len(pending)]) + pending + shifts, "little")

    def setstate(self, state: int, /) -> None:
        packed = int.to_bytes(state, 1 + _MOST_PENDING + _STATE_SIZE, "little")
        if packed[0] > _MOST_PENDING:
            raise UnicodeError("pending buffer too large")
        end = 1 + packed[0]
        self._pending = packed[1:end].decode()
        self._set_state(int.from_bytes(packed[end:end + _STATE_SIZE], "little"))

    def reset(self) -> None:
        self._pending = None
        self._encode("", True)


class MultibyteIncrementalDecoder(_Decoder):
    decode = Coder._decode

    def getstate(self) -> tuple[bytes, int]:
        return self._pending or b"", self._get_state()

    def setstate(self, state: tuple[bytes, int], /) -> None:
        if not isinstance(state, tuple):
            raise TypeError(f"setstate() argument must be tuple, not {type(state).__name__}")
        if len(state) != 2 or not isinstance(state[0], bytes) or not isinstance(state[1], int):
            raise TypeError("setstate(): illegal state argument")
        pending, shifts = state
        shifts.to_bytes(_STATE_SIZE, "little")  # Raises if it does not fit.
        if len(pending) > _MOST_PENDING:
            raise UnicodeError("pending buffer too large")
        self._set_state(shifts)
        self._pending = pending


class MultibyteStreamReader(_Decoder):
    def __init__(self, stream: BinaryIO, errors: str | None = None) -> None:
        _Decoder.__init__(self, errors)
        self.stream = stream

    def _read(self, read: Callable[..., bytes], size: int | None) -> str:
        if size is None:
            size = -1
        elif not isinstance(size, int):
            raise TypeError("arg 1 must be an integer")
        while size:
            data = read() if size < 0 else read(size)
            if not isinstance(data, bytes):
                raise TypeError(f"stream function returned a non-bytes object ({type(data).__name__})")
            text = self._decode(data, size < 0 or not data)
            if text or size < 0 or not data:
                return text
            size = 1
        return ""

    def read(self, sizeobj: int | None = None, /) -> str:
        return self._read(self.stream.read, sizeobj)

    def readline(self, sizeobj: int | None = None, /) -> str:
        return self._read(self.stream.readline, sizeobj)

    def readlines(self, sizehintobj: int | None = None, /) -> list[str]:
        return self._read(self.stream.read, sizehintobj).splitlines(True)


class MultibyteStreamWriter(_Encoder):
    def __init__(self, stream: BinaryIO, errors: str | None = None) -> None:
        _Encoder.__init__(self, errors)
        self.stream = stream

    def write(self, strobj: str, /) -> None:
        self.stream.write(self._encode(strobj))

    def writelines(self, lines: Iterable[str], /) -> None:
        for line in lines:
            self.stream.write(self._encode(line))

    def reset(self) -> None:
        if self._pending:
            self.stream.write(self._encode("", True))
