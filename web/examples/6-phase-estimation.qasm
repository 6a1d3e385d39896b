// Phase estimation: read 3/8 of a turn as 011
OPENQASM 3.0;
include "stdgates.inc";

qubit[3] q;
qubit target;
bit[3] c;

x target;
h q;
for int i in [0:2] {
  cp(2 ** i * tau * 3 / 8) q[i], target;
}

// The inverse Fourier transform.
swap q[0], q[2];
h q[0];
cp(-pi / 2) q[0], q[1];
h q[1];
cp(-pi / 4) q[0], q[2];
cp(-pi / 2) q[1], q[2];
h q[2];

c = measure q;
