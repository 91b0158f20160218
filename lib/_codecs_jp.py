"""The Japanese codecs, under the name by which `encodings` asks for them."""

from _cjk import MultibyteCodec, find_codec


def getcodec(name: str, /) -> MultibyteCodec:
    return find_codec("jp", name)
