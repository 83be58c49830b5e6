"""Messages on the pipes to a child: a subject and some byte strings, each after its length."""

import struct
from collections.abc import Sequence
from typing import IO

_LENGTH = struct.Struct("<Q")


def send(pipe: IO[bytes], subject: str, parts: Sequence[bytes]) -> None:
    pipe.write(_LENGTH.pack(1 + len(parts)))
    for data in (subject.encode(), *parts):
        pipe.write(_LENGTH.pack(len(data)))
        pipe.write(data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[str, list[bytes]]:
    """Raises EOFError when the other side has gone."""
    subject, *parts = [_read(pipe, _read_length(pipe)) for _ in range(_read_length(pipe))]
    return subject.decode(), parts


def _read_length(pipe: IO[bytes]) -> int:
    return _LENGTH.unpack(_read(pipe, _LENGTH.size))[0]


def _read(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data
