package kernel

// Every 64-bit Arm processor that Go runs on has NEON.
func vectorPaths() []Path {
	return []Path{newPath("neon", cachesFor(cacheBytes()), &neonF64, 1, &neonF32, 2, &neonAlgebra)}
}
