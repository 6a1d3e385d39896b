// A repetition code that stores |0⟩ for one step, and is decoded by majority vote.
OPENQASM 3.0;
include "stdgates.inc";

input int distance;  // odd, up to 25
qubit[25] data;
bit failed;

for int i in [1:distance - 1] cx data[i - 1], data[i];
for int i in [0:distance - 1] id data[i];

// Bits inside a block are no part of the outcome.
if (true) {
  bit[25] votes = measure data;
  failed = popcount(votes) > distance / 2;
}
