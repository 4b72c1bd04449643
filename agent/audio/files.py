"""Recordings, as the frames that a microphone would give."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from agent.audio import FRAME, OUTPUT_RATE, RATE, Samples
from agent.errors import DeskvoiceError


def open_recording(path: Path) -> soundfile.SoundFile:
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise DeskvoiceError(f"{path}: the file is empty")
            # Opened without its name, so that the content alone decides the format.
            os.lseek(file.fileno(), 0, os.SEEK_SET)
            recording = soundfile.SoundFile(os.dup(file.fileno()))
    except OSError as error:
        raise DeskvoiceError(f"{path}: {error.strerror}") from None
    except soundfile.SoundFileError:
        raise DeskvoiceError(f"{path}: not WAV, FLAC, Ogg or MP3 audio") from None
    if not recording.frames:
        recording.close()
        raise DeskvoiceError(f"{path}: holds no audio")
    return recording


def read_frames(path: Path) -> Iterator[Samples]:
    return in_frames(read_blocks(path, RATE))


def read_blocks(path: Path, rate: int) -> Iterator[Samples]:
    """Streams the file, so its length costs no memory."""
    with open_recording(path) as recording:
        try:
            yield from _resampled(recording, rate)
        except soundfile.SoundFileError:
            raise DeskvoiceError(f"{path}: the audio is damaged or cut short") from None


def in_frames(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Regroups blocks of any length; the last frame is filled out with silence."""
    rest = np.zeros(0, np.int16)
    for block in blocks:
        rest = np.concatenate([rest, block])
        whole = len(rest) - len(rest) % FRAME
        yield from rest[:whole].reshape(-1, FRAME)
        rest = rest[whole:]
    if len(rest):
        yield np.pad(rest, (0, FRAME - len(rest)))


def create_recording(path: Path) -> soundfile.SoundFile:
    """A WAV file for what the speaker plays."""
    try:
        path.touch()  # for its error, which says more than libsndfile's
        return soundfile.SoundFile(path, "w", OUTPUT_RATE, 1, "PCM_16", format="WAV")
    except (OSError, soundfile.SoundFileError) as error:
        raise DeskvoiceError(f"{path}: {getattr(error, 'strerror', 'cannot write here')}") from None


def to_samples(wave: NDArray[np.floating]) -> Samples:
    """From the range -1 to 1."""
    return np.asarray(np.clip(np.rint(np.nan_to_num(wave) * 32768), -32768, 32767), np.int16)


def _resampled(recording: soundfile.SoundFile, rate: int) -> Iterator[Samples]:
    resampler = soxr.ResampleStream(recording.samplerate, rate, 1)
    while len(block := recording.read(65_536, "float32", always_2d=True)):
        yield to_samples(resampler.resample_chunk(block.mean(axis=1)))
    yield to_samples(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
