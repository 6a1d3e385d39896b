"""It has a built-in experiment's name, so it gets that experiment's fit and rehearsal."""

from typing import Annotated, Any

from ._driver import calibrated, excited_share


def t1_measurement(
    qubit: str = "Q0",
    max_delay: Annotated[float, (10.0, 500.0)] = 200.0,
    num_points: Annotated[int, (11, 201)] = 41,
    num_averages: Annotated[int, (100, 10000)] = 2000,
) -> dict[str, Any]:
    """Measure how long the qubit stays excited.

    Args:
        max_delay: The longest wait, in µs
    """
    amplitude = calibrated(qubit, "pi_amplitude", 0.25)
    print(f"exciting {qubit} with amplitude {amplitude:.3f}")
    delays = [max_delay * i / (num_points - 1) for i in range(num_points)]
    excited = [excited_share(amplitude, delay, num_averages) for delay in delays]
    return {
        "status": "success",
        "data": {
            "delays": {"type": "array", "value": delays, "unit": "us"},
            "excited_population": {"type": "array", "value": excited},
        },
    }
