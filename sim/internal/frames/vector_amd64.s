#include "textflag.h"

// A plane is four vectors of 32 bytes.

#define XOR(to, from, at) \
	VMOVDQU at(to), Y0       \
	VPXOR   at(from), Y0, Y0 \
	VMOVDQU Y0, at(to)

// func xorTwoVectors(a, b, c, d *plane)
TEXT ·xorTwoVectors(SB), NOSPLIT, $0-32
	MOVQ a+0(FP), AX
	MOVQ b+8(FP), BX
	MOVQ c+16(FP), CX
	MOVQ d+24(FP), DX
	XOR(AX, BX, 0)
	XOR(AX, BX, 32)
	XOR(AX, BX, 64)
	XOR(AX, BX, 96)
	XOR(CX, DX, 0)
	XOR(CX, DX, 32)
	XOR(CX, DX, 64)
	XOR(CX, DX, 96)
	VZEROUPPER
	RET

// EXCHANGE is exchange on the planes at SI and DI, with the shift in Y4 and the mask in Y5.
#define EXCHANGE(at) \
	VMOVDQU at(SI), Y0 \
	VMOVDQU at(DI), Y1 \
	VPSRLVQ Y4, Y0, Y2 \
	VPXOR   Y1, Y2, Y2 \
	VPAND   Y5, Y2, Y2 \
	VPXOR   Y2, Y1, Y1 \
	VPSLLVQ Y4, Y2, Y2 \
	VPXOR   Y2, Y0, Y0 \
	VMOVDQU Y0, at(SI) \
	VMOVDQU Y1, at(DI)

// func exchangeVectors(planes *[64]plane, side, mask uint64)
TEXT ·exchangeVectors(SB), NOSPLIT, $0-24
	MOVQ         planes+0(FP), AX
	MOVQ         side+8(FP), BX
	MOVQ         mask+16(FP), CX
	VMOVQ        BX, X4
	VMOVQ        CX, X5
	VPBROADCASTQ X4, Y4
	VPBROADCASTQ X5, Y5
	SHLQ         $7, BX // the bytes between a plane and its partner
	MOVQ         BX, DX
	NOTQ         DX
	XORQ         CX, CX

next:
	LEAQ (AX)(CX*1), SI
	LEAQ (SI)(BX*1), DI
	EXCHANGE(0)
	EXCHANGE(32)
	EXCHANGE(64)
	EXCHANGE(96)
	LEAQ 128(CX)(BX*1), CX // the next offset in which BX's bit is clear
	ANDQ DX, CX
	CMPQ CX, $8192
	JB   next
	VZEROUPPER
	RET
