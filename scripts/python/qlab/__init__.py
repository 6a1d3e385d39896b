"""The Python client of qlab.

with qlab.Lab() as lab:
    print(lab.run_circuit("qubit[2] q; h q[0]; cx q[0], q[1];").counts)
"""

from ._connection import VERSION
from ._errors import Error, Refusal, TruncatedWarning, Unavailable
from ._lab import Lab
from ._reply import Plot, Reply

__all__ = ["Error", "Lab", "Plot", "Refusal", "Reply", "TruncatedWarning", "Unavailable"]
__version__ = VERSION
