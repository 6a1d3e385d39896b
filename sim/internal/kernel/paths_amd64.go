package kernel

import "golang.org/x/sys/cpu"

func vectorPaths() (paths []Path) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		paths = append(paths, newPath("avx512", Caches{15, 19}, &avx512F64, 3, &avx512F32, 4, &avx512Algebra))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		paths = append(paths, newPath("avx2", Caches{14, 18}, &avx2F64, 2, &avx2F32, 3, &avx2Algebra))
	}
	return paths
}

// The bits that negate a number, by the parity that chooses them.
//
//nolint:unused // The assembly reads them.
var (
	signBitsF64 = [2]uint64{0, 1 << 63}
	signBitsF32 = [2]uint32{0, 1 << 31}
)
