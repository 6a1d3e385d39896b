// Wide GHZ state: 400 qubits, far too many for a statevector
OPENQASM 3.0;
include "stdgates.inc";

const int n = 400;
qubit[n] q;
bit[n] c;

// Every gate is Clifford, so the stabilizer backend runs it.
h q[0];
for int i in [1:n - 1] {
  cx q[i - 1], q[i];
}

c = measure q;
