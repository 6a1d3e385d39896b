package circuit

var (
	theta     = []string{"θ"}
	lambda    = []string{"λ"}
	gamma     = []string{"γ"}
	phiLambda = []string{"φ", "λ"}
	thetaBeta = []string{"θ", "β"}
	angles    = []string{"θ", "φ", "λ"}
)

// gates holds one record for each built-in gate. The matrices are Qiskit's,
// except for U and the Version3 variants.
var gates = []*Gate{
	{Name: "id", Qubits: 1, matrix: identity, inverse: "id", Help: "Does nothing"},
	{Name: "x", Qubits: 1, matrix: pauliX, inverse: "x", Help: "Pauli X: flips the qubit"},
	{Name: "y", Qubits: 1, matrix: pauliY, inverse: "y", Help: "Pauli Y: flips the qubit and its phase"},
	{Name: "z", Qubits: 1, matrix: pauliZ, inverse: "z", Help: "Pauli Z: flips the phase"},
	{Name: "h", Qubits: 1, matrix: hadamard, inverse: "h", Help: "Hadamard: exchanges the X and Z axes"},
	{Name: "s", Qubits: 1, matrix: rootZ, inverse: "sdg", Help: "Square root of Z"},
	{Name: "sdg", Qubits: 1, matrix: rootZInv, inverse: "s", Help: "Inverse of s"},
	{Name: "t", Qubits: 1, matrix: fixed(1, 0, 0, root+root*1i), inverse: "tdg", Help: "Fourth root of Z"},
	{Name: "tdg", Qubits: 1, matrix: fixed(1, 0, 0, root-root*1i), inverse: "t", Help: "Inverse of t"},
	{Name: "sx", Qubits: 1, matrix: rootX, inverse: "sxdg", Help: "Square root of X"},
	{
		Name: "sxdg", Qubits: 1, matrix: fixed(0.5-0.5i, 0.5+0.5i, 0.5+0.5i, 0.5-0.5i), inverse: "sx",
		Help: "Inverse of sx", Definition: "h a; sdg a; h a;",
	},
	{Name: "rx", Qubits: 1, Params: theta, matrix: rx, rotation: true, Help: "Rotation about X: exp(−iθX/2)"},
	{Name: "ry", Qubits: 1, Params: theta, matrix: ry, rotation: true, Help: "Rotation about Y: exp(−iθY/2)"},
	{Name: "rz", Qubits: 1, Params: theta, matrix: rz, rotation: true, Help: "Rotation about Z: exp(−iθZ/2)"},
	{
		Name: "r", Qubits: 1, Params: []string{"θ", "φ"}, matrix: equatorial, rotation: true,
		Help: "Rotation by θ about the axis at φ from X towards Y", Definition: "rz(-φ) a; rx(θ) a; rz(φ) a;",
	},
	{
		Name: "p", Aliases: []string{"phase"}, Qubits: 1, Params: lambda, matrix: shift, rotation: true,
		Help: "Phase shift: diag(1, e^(iλ))",
	},
	{
		Name: "u", Qubits: 1, Params: angles, matrix: u3, undo: undoU3,
		Help: "Any one-qubit gate, by Euler angles: p(φ)·ry(θ)·p(λ)", Definition: "p(λ) a; ry(θ) a; p(φ) a;",
	},
	{
		Name: "U", Qubits: 1, Params: angles, matrix: builtinU, undo: undoU3,
		Help: "OpenQASM's primitive: e^(iθ/2)·u in version 3, u in version 2",
	},
	{
		Name: "u0", Qubits: 1, Params: gamma, matrix: identity, rotation: true,
		Help: "Idles for γ gate lengths", Definition: "id a;",
	},
	{Name: "u1", Qubits: 1, Params: lambda, matrix: shift, rotation: true, Help: "The older name of p"},
	{
		Name: "u2", Qubits: 1, Params: phiLambda, matrix: u2, undo: undoU2,
		Help: "u(π/2, φ, λ), times e^(−i(φ+λ)/2) in version 3", Definition: "p(λ) a; ry(pi/2) a; p(φ) a;",
		Version3: &Gate{Name: "u2", Qubits: 1, Params: phiLambda, matrix: u2Phased, undo: undoU2},
	},
	{
		Name: "u3", Qubits: 1, Params: angles, matrix: u3, undo: undoU3,
		Help: "u(θ, φ, λ), times e^(−i(φ+λ)/2) in version 3", Definition: "p(λ) a; ry(θ) a; p(φ) a;",
		Version3: &Gate{Name: "u3", Qubits: 1, Params: angles, matrix: u3Phased, undo: undoU3},
	},
	{Name: "gphase", Params: gamma, matrix: global, rotation: true, Help: "Global phase e^(iγ), which shows under ctrl @"},

	{Name: "cx", Aliases: []string{"CX", "cnot"}, Qubits: 2, Controls: 1, matrix: pauliX, inverse: "cx", Help: "Controlled X"},
	{Name: "cy", Qubits: 2, Controls: 1, matrix: pauliY, inverse: "cy", Help: "Controlled Y"},
	{Name: "cz", Qubits: 2, Controls: 1, matrix: pauliZ, inverse: "cz", Help: "Controlled Z"},
	{Name: "ch", Qubits: 2, Controls: 1, matrix: hadamard, inverse: "ch", Help: "Controlled Hadamard"},
	{Name: "cs", Qubits: 2, Controls: 1, matrix: rootZ, inverse: "csdg", Help: "Controlled s", Definition: "cp(pi/2) a, b;"},
	{Name: "csdg", Qubits: 2, Controls: 1, matrix: rootZInv, inverse: "cs", Help: "Controlled sdg", Definition: "cp(-pi/2) a, b;"},
	{Name: "csx", Qubits: 2, Controls: 1, matrix: rootX, Help: "Controlled sx", Definition: "h b; cp(pi/2) a, b; h b;"},
	{Name: "crx", Qubits: 2, Controls: 1, Params: theta, matrix: rx, rotation: true, Help: "Controlled rx"},
	{Name: "cry", Qubits: 2, Controls: 1, Params: theta, matrix: ry, rotation: true, Help: "Controlled ry"},
	{Name: "crz", Qubits: 2, Controls: 1, Params: theta, matrix: rz, rotation: true, Help: "Controlled rz, which is not cp"},
	{
		Name: "cp", Aliases: []string{"cphase"}, Qubits: 2, Controls: 1, Params: lambda, matrix: shift, rotation: true,
		Help: "Controlled phase shift",
	},
	{
		Name: "cu", Qubits: 2, Controls: 1, Params: []string{"θ", "φ", "λ", "γ"}, matrix: u4, undo: undoU4,
		Help: "Controlled e^(iγ)·u",
	},
	{
		Name: "cu1", Qubits: 2, Controls: 1, Params: lambda, matrix: shift, rotation: true,
		Help: "The older name of cp", Definition: "cp(λ) a, b;",
	},
	{
		Name: "cu3", Qubits: 2, Controls: 1, Params: angles, matrix: u3, undo: undoU3,
		Help: "Controlled u", Definition: "cu(θ, φ, λ, 0) a, b;",
	},
	{Name: "swap", Qubits: 2, matrix: exchange, inverse: "swap", Help: "Exchanges two qubits"},
	{
		Name: "iswap", Qubits: 2, matrix: fixed(1, 0, 0, 0, 0, 0, 1i, 0, 0, 1i, 0, 0, 0, 0, 0, 1),
		Help: "Exchanges two qubits, with a phase of i where they differ", Definition: "s a; s b; cz a, b; swap a, b;",
	},
	{
		Name: "dcx", Qubits: 2, matrix: fixed(1, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0),
		Help: "Two cx gates, the second reversed", Definition: "cx a, b; cx b, a;",
	},
	{
		Name: "ecr", Qubits: 2, inverse: "ecr",
		matrix: fixed(0, root, 0, root*1i, root, 0, -root*1i, 0, 0, root*1i, 0, root, -root*1i, 0, root, 0),
		Help:   "Echoed cross-resonance", Definition: "s a; sx b; cx a, b; x a; gphase(-pi/4);",
	},
	{
		Name: "rxx", Qubits: 2, Params: theta, matrix: interaction(pauliX, pauliX), rotation: true,
		Help: "exp(−iθ·XX/2)", Definition: "cx a, b; rx(θ) a; cx a, b;",
	},
	{
		Name: "ryy", Qubits: 2, Params: theta, matrix: interaction(pauliY, pauliY), rotation: true,
		Help: "exp(−iθ·YY/2)", Definition: "cy a, b; ry(θ) a; cy a, b;",
	},
	{
		Name: "rzz", Qubits: 2, Params: theta, matrix: interaction(pauliZ, pauliZ), rotation: true,
		Help: "exp(−iθ·ZZ/2)", Definition: "cx a, b; rz(θ) b; cx a, b;",
	},
	{
		Name: "rzx", Qubits: 2, Params: theta, matrix: interaction(pauliZ, pauliX), rotation: true,
		Help: "exp(−iθ·ZX/2), with Z on the first qubit", Definition: "cz a, b; rx(θ) b; cz a, b;",
	},
	{
		Name: "xx_plus_yy", Qubits: 2, Params: thetaBeta, matrix: mixing(1, 2), rotation: true,
		Help:       "Rotation by θ between 01 and 10, with phase β",
		Definition: "cx b, a; rz(-β) b; crx(θ) a, b; rz(β) b; cx b, a;",
	},
	{
		Name: "xx_minus_yy", Qubits: 2, Params: thetaBeta, matrix: mixing(0, 3), rotation: true,
		Help:       "Rotation by θ between 00 and 11, with phase β",
		Definition: "cx b, a; x a; rz(-β) b; crx(θ) a, b; rz(β) b; x a; cx b, a;",
	},

	{Name: "ccx", Aliases: []string{"toffoli"}, Qubits: 3, Controls: 2, matrix: pauliX, inverse: "ccx", Help: "X with two controls"},
	{Name: "ccz", Qubits: 3, Controls: 2, matrix: pauliZ, inverse: "ccz", Help: "Z with two controls", Definition: "h c; ccx a, b, c; h c;"},
	{Name: "cswap", Aliases: []string{"fredkin"}, Qubits: 3, Controls: 1, matrix: exchange, inverse: "cswap", Help: "Controlled swap"},
	{
		Name: "rccx", Qubits: 3, Controls: 1, matrix: fixed(1, 0, 0, 0, 0, 0, 0, -1i, 0, 0, -1, 0, 0, 1i, 0, 0), inverse: "rccx",
		Help: "ccx up to relative phases", Definition: "cz a, c; ccx a, b, c; cp(pi/2) a, b;",
	},
	{Name: "c3x", Qubits: 4, Controls: 3, matrix: pauliX, inverse: "c3x", Help: "X with three controls", Definition: "ctrl(3) @ x a, b, c, d;"},
	{Name: "c3sqrtx", Qubits: 4, Controls: 3, matrix: rootX, Help: "sx with three controls", Definition: "ctrl(3) @ sx a, b, c, d;"},
	{
		Name: "rc3x", Qubits: 4, Controls: 2, matrix: fixed(1i, 0, 0, 0, 0, 0, 0, 1, 0, 0, -1i, 0, 0, -1, 0, 0),
		Help: "c3x up to relative phases", Definition: "ctrl(2) @ rz(-pi) a, b, d; ctrl(3) @ rx(-pi) a, b, c, d;",
	},
	{Name: "c4x", Qubits: 5, Controls: 4, matrix: pauliX, inverse: "c4x", Help: "X with four controls", Definition: "ctrl(4) @ x a, b, c, d, e;"},
}
