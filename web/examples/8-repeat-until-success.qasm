// Repeat until success: a loop that waits for a 0
OPENQASM 3.0;
include "stdgates.inc";

qubit[1] q;
bit c;

h q[0];
c = measure q[0];
while (c) {
  h q[0];
  c = measure q[0];
}
