"""It has no fit, so its own numbers and its own plot are the result."""

from typing import Annotated, Any


def fridge_temperature(readings: Annotated[int, (2, 100)] = 10) -> dict[str, Any]:
    """Read the mixing chamber's thermometer."""
    millikelvin = [11.8 + 0.1 * (i % 3) for i in range(readings)]
    figure = {
        "data": [{"y": millikelvin, "mode": "lines+markers"}],
        "layout": {"xaxis": {"title": "Reading"}, "yaxis": {"title": "Temperature (mK)"}},
    }
    return {
        "status": "success",
        "data": {
            "temperatures": {"type": "array", "value": millikelvin, "unit": "mK"},
            "warmest": {"type": "scalar", "value": max(millikelvin), "unit": "mK"},
        },
        "plots": [{"name": "Mixing chamber", "format": "plotly", "data": figure}],
    }
