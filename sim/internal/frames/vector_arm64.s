#include "textflag.h"

// A plane is two groups of four vectors of 16 bytes.

#define XOR(to, from) \
	VLD1   (to), [V0.B16, V1.B16, V2.B16, V3.B16]     \
	VLD1.P 64(from), [V4.B16, V5.B16, V6.B16, V7.B16] \
	VEOR   V4.B16, V0.B16, V0.B16                     \
	VEOR   V5.B16, V1.B16, V1.B16                     \
	VEOR   V6.B16, V2.B16, V2.B16                     \
	VEOR   V7.B16, V3.B16, V3.B16                     \
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(to)

// func xorTwoVectors(a, b, c, d *plane)
TEXT ·xorTwoVectors(SB), NOSPLIT, $0-32
	MOVD a+0(FP), R0
	MOVD b+8(FP), R1
	MOVD c+16(FP), R2
	MOVD d+24(FP), R3
	XOR(R0, R1)
	XOR(R0, R1)
	XOR(R2, R3)
	XOR(R2, R3)
	RET

// EXCHANGE is exchange on two vectors, with the mask in V16.
#define EXCHANGE(side, low, high) \
	VUSHR $side, low.D2, V8.D2      \
	VSHL  $side, high.D2, V9.D2     \
	VBIT  V16.B16, V8.B16, high.B16 \
	VBIF  V16.B16, V9.B16, low.B16

// SIDE is the whole routine for one side, since a shift must be a constant. R3 takes the
// offset of each group in which R2's bit is clear.
#define SIDE(side, loop, other) \
	CMP  $side, R1                              \
	BNE  other                                  \
loop:                                           \
	ADD  R3, R0, R4                             \
	ADD  R2, R4, R5                             \
	VLD1 (R4), [V0.B16, V1.B16, V2.B16, V3.B16] \
	VLD1 (R5), [V4.B16, V5.B16, V6.B16, V7.B16] \
	EXCHANGE(side, V0, V4)                      \
	EXCHANGE(side, V1, V5)                      \
	EXCHANGE(side, V2, V6)                      \
	EXCHANGE(side, V3, V7)                      \
	VST1 [V0.B16, V1.B16, V2.B16, V3.B16], (R4) \
	VST1 [V4.B16, V5.B16, V6.B16, V7.B16], (R5) \
	ADD  $64, R3                                \
	ADD  R2, R3                                 \
	BIC  R2, R3                                 \
	CMP  $8192, R3                              \
	BLO  loop                                   \
	RET                                         \
other:

// func exchangeVectors(planes *[64]plane, side, mask uint64)
TEXT ·exchangeVectors(SB), NOSPLIT, $0-24
	MOVD planes+0(FP), R0
	MOVD side+8(FP), R1
	MOVD mask+16(FP), R2
	VDUP R2, V16.D2
	LSL  $7, R1, R2 // the bytes between a plane and its partner
	MOVD ZR, R3
	SIDE(32, loop32, not32)
	SIDE(16, loop16, not16)
	SIDE(8, loop8, not8)
	SIDE(4, loop4, not4)
	SIDE(2, loop2, not2)
	SIDE(1, loop1, not1)
	RET
