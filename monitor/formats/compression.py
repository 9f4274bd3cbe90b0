"""Undoes a Content-Encoding without ever holding more than the limit."""

import gzip
import io
import sys
import zlib

from monitor.errors import InputError, TooLargeError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BODY_BYTES = 64 * 2**20
"""Before and after decompression."""

ENCODINGS = ("identity", "gzip", "deflate", "zstd")


def refuse_if_too_large(size: int, limit: int = MAX_BODY_BYTES) -> None:
    if size > limit:
        allowed = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 2**10} KiB"
        raise TooLargeError(f"the body is over {allowed}: send less at a time")


def decompress(body: bytes, encoding: str) -> bytes:
    """`encoding` is one of ENCODINGS."""
    try:
        if encoding == "gzip":
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
        elif encoding == "zstd":
            body = zstd.ZstdFile(io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
        elif encoding == "deflate":
            inflater = zlib.decompressobj()
            body = inflater.decompress(body, MAX_BODY_BYTES + 1)
            if not inflater.eof and len(body) <= MAX_BODY_BYTES:
                raise EOFError
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise InputError(f"the body is not valid {encoding}, as Content-Encoding says") from None
    refuse_if_too_large(len(body))
    return body


GZIP_MAGIC, ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
