// Grover search: find 101 among eight in two rounds
OPENQASM 3.0;
include "stdgates.inc";

qubit[3] q;
bit[3] c;

h q;
for int round in [1:2] {
  // Mark the answer with a minus sign.
  negctrl @ ctrl @ z q[1], q[0], q[2];
  // Reflect about the average.
  h q;
  x q;
  ctrl(2) @ z q[0], q[1], q[2];
  x q;
  h q;
}

c = measure q;
