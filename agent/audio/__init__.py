"""Sound in and out. Inside the program it is mono and signed 16-bit; input is at 16 kHz."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # typed commands need no NumPy, and start sooner without it
    import numpy as np
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[np.int16]"

RATE = 16_000
FRAME = 512
FRAME_SECONDS = FRAME / RATE
OUTPUT_RATE = 22_050  # Piper's and Orca's
