"""A stand-in for an instrument's driver. Replace it with calls of your own hardware."""

import json
import math
import os
import random
from pathlib import Path

T1 = 42.0  # µs
PI_AMPLITUDE = 0.31


def calibrated(qubit: str, name: str, default: float) -> float:
    """Read a value of the instrument's calibration, as qlab froze it for this run."""
    values = json.loads(Path(os.environ["QLAB_CALIBRATION"]).read_text())
    return float(values.get(qubit, {}).get(name, default))


def excited_share(amplitude: float, delay: float, shots: int) -> float:
    """Play one pulse, wait, and read the qubit out."""
    excited = math.sin(math.pi / 2 * amplitude / PI_AMPLITUDE) ** 2 * math.exp(-delay / T1)
    draws = random.Random(f"{amplitude} {delay}")
    return sum(draws.random() < 0.03 + 0.92 * excited for _ in range(shots)) / shots
