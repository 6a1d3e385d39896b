"""It has a name of its own, and says which built-in experiment fits it."""

from typing import Annotated, Any

from ._driver import excited_share

QLAB_FIT = "rabi_oscillation"


def power_rabi(qubit: str = "Q0", max_amplitude: Annotated[float, (0.1, 1.0)] = 0.9) -> dict[str, Any]:
    """Find the amplitude of a π pulse."""
    print(f"driving {qubit} up to {max_amplitude}")
    amplitudes = [max_amplitude * i / 50 for i in range(51)]
    return {
        "status": "success",
        "data": {
            "drive": {"type": "array", "value": amplitudes},
            "signal": {"type": "array", "value": [excited_share(amplitude, 0, 2000) for amplitude in amplitudes]},
        },
    }
