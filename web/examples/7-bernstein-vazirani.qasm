// Bernstein–Vazirani: learn 1011 from one question
OPENQASM 3.0;
include "stdgates.inc";

qubit[4] q;
qubit answer;
bit[4] c;

x answer;
h answer;
h q;

cx q[0], answer;
cx q[1], answer;
cx q[3], answer;

h q;
c = measure q;
