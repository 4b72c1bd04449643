"""Plays files from the owner's folder, as a background to everything else."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from agent.audio import OUTPUT_RATE, Samples
from agent.errors import DeskvoiceError
from agent.files import find_files

SUFFIXES = (".mp3", ".flac", ".ogg", ".oga", ".opus", ".wav")
_READ_AHEAD = 3  # blocks of a second or so

Source = Callable[[int], "Samples | None"]  # up to so many samples; None once there are no more


def tracks(folder: Path) -> Iterator[Path]:
    return find_files(folder, SUFFIXES)


class Player:
    def __init__(self) -> None:
        self.output: Callable[[Source | None], None] | None = None  # set if there is a speaker
        self._list: list[Path] = []
        self._stream: _Stream | None = None

    @property
    def track(self) -> Path | None:
        return self._list[self._stream.index] if self._stream and not self._stream.over else None

    def play(self, files: list[Path], start: int = 0) -> None:
        self.close()
        self._list, self._stream = files, _Stream(files, start)
        self.resume()

    def skip(self, step: int) -> None:
        if self._stream:
            self.play(self._list, (self._stream.index + step) % len(self._list))

    def pause(self) -> None:
        self._connect(None)

    def resume(self) -> None:
        self._connect(self._stream.take if self._stream else None)

    def close(self) -> None:
        self.pause()
        if self._stream:
            self._stream.close()

    def _connect(self, source: Source | None) -> None:
        if self.output:
            self.output(source)


class _Stream:
    """Decodes on a thread of its own, so that a slow disk never holds up an alarm."""

    def __init__(self, files: list[Path], start: int) -> None:
        self.index = start  # of the file that is being heard
        self.over = False
        self._blocks: queue.Queue[tuple[int, Samples] | None] = queue.Queue(_READ_AHEAD)
        self._block: Samples | None = None
        self._closed = False
        threading.Thread(target=self._read, args=(files, start), name="music", daemon=True).start()

    def take(self, most: int) -> "Samples | None":
        while not self.over and (self._block is None or not len(self._block)):
            try:
                entry = self._blocks.get(timeout=0.005)
            except queue.Empty:
                break
            if entry is None:
                self.over = True
            else:
                self.index, self._block = entry
        if self.over:
            return None
        import numpy as np

        block = np.zeros(0, np.int16) if self._block is None else self._block
        self._block = block[most:]
        return block[:most]

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(queue.Empty):
            while True:
                self._blocks.get_nowait()

    def _read(self, files: list[Path], start: int) -> None:
        from agent.audio.files import read_blocks

        for index in range(start, len(files)):
            with contextlib.suppress(DeskvoiceError):  # a damaged file is skipped
                for block in read_blocks(files[index], OUTPUT_RATE):
                    if self._closed:
                        return
                    self._blocks.put((index, block))
        self._blocks.put(None)
