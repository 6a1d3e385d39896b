// Teleportation: move a state with two classical bits
OPENQASM 3.0;
include "stdgates.inc";

qubit[3] q;
bit[2] sent;
bit got;

ry(pi / 3) q[0];  // the state to send

h q[1];
cx q[1], q[2];

cx q[0], q[1];
h q[0];
sent[0] = measure q[0];
sent[1] = measure q[1];

if (sent[1]) x q[2];
if (sent[0]) z q[2];

got = measure q[2];
