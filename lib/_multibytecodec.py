"""The incremental and stream forms of the East Asian codecs. `encodings` subclasses each, and gives it a `codec`."""

from __future__ import annotations

from _cjk import MultibyteCodec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import BinaryIO

_STATE_SIZE = 8
_MOST_PENDING = 8


class _Coder:
    """Holds the shift state, and the name of the error handler."""

    codec: MultibyteCodec
    _state: int

    def __init__(self, errors: str | None = None) -> None:
        if not isinstance(self.codec, MultibyteCodec):
            raise TypeError("codec is unexpected type")
        self.errors = "strict" if errors is None else errors

    @property
    def errors(self) -> str:
        return self._errors

    @errors.setter
    def errors(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError("errors must be a string")
        self._errors = name


class _Encoder(_Coder):
    _pending = ""  # A letter that the next character may combine with.

    def __init__(self, errors: str | None = None) -> None:
        _Coder.__init__(self, errors)
        self._state = self.codec._encoder_start

    def _encode(self, input: object, final: bool = False) -> bytes:
        text = self._pending + (input if isinstance(input, str) else str(input))
        data, used, self._state = self.codec._encode_part(text, self._errors, self._state, final)
        self._pending = text[used:]
        return data


class _Decoder(_Coder):
    _pending = b""  # The start of a character.

    def __init__(self, errors: str | None = None) -> None:
        _Coder.__init__(self, errors)
        self._state = self.codec._decoder_start

    def _decode(self, input: bytes, final: bool = False) -> str:
        data = self._pending + input
        text, used, self._state = self.codec._decode_part(data, self._errors, self._state, final)
        if len(data) - used > _MOST_PENDING:
            raise UnicodeError("pending buffer overflow")
        self._pending = data[used:]
        return text

    def reset(self) -> None:
        # The first set and the flags start afresh. The other sets stay, since a stream names them only once.
        kept = self._state & 0xFFFFFF00
        self._state = kept | self.codec._decoder_start & 0xFF
        self._pending = b""


class MultibyteIncrementalEncoder(_Encoder):
    encode = _Encoder._encode

    def getstate(self) -> int:
        pending = self._pending.encode()
        return int.from_bytes(bytes([len(pending)]) + pending + self._state.to_bytes(_STATE_SIZE, "little"), "little")

    def setstate(self, state: int, /) -> None:
        packed = int.to_bytes(state, 1 + _MOST_PENDING + _STATE_SIZE, "little")
        if packed[0] > _MOST_PENDING:
            raise UnicodeError("pending buffer too large")
        end = 1 + packed[0]
        self._pending = packed[1:end].decode()
        self._state = int.from_bytes(packed[end:end + _STATE_SIZE], "little")

    def reset(self) -> None:
        self._pending = ""
        self._encode("", True)


class MultibyteIncrementalDecoder(_Decoder):
    decode = _Decoder._decode

    def getstate(self) -> tuple[bytes, int]:
        return self._pending, self._state

    def setstate(self, state: tuple[bytes, int], /) -> None:
        if not isinstance(state, tuple):
            raise TypeError(f"setstate() argument must be tuple, not {type(state).__name__}")
        if len(state) != 2 or not isinstance(state[0], bytes) or not isinstance(state[1], int):
            raise TypeError("setstate(): illegal state argument")
        pending, shifts = state
        shifts.to_bytes(_STATE_SIZE, "little")  # Raises if it does not fit.
        if len(pending) > _MOST_PENDING:
            raise UnicodeError("pending buffer too large")
        self._pending, self._state = pending, shifts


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
