"""A pipe gives what happens to have arrived, but a format and an encoding can be told only from a whole line."""

import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_FULL_LINE = re.compile(rb"[!-~][^!-~\r\n]*+[\r\n]")


class Pipe(io.FileIO):
    """Its first read waits for a line with some text, and for the rest of a character that was cut in two."""

    _has_begun = False

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        room, size = memoryview(buffer), super().readinto(buffer) or 0
        while size and not self._has_begun and not (room[size - 1] < 0x80 and _FULL_LINE.search(room[:size])):
            if not (more := super().readinto(room[size:])):
                break
            size += more
        self._has_begun = True
        return size
