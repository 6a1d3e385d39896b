package main

func init() {
	stories = append(stories, story{name: "optimize", play: optimizeAndOpenTheBestPoint}, story{name: "equivalence", play: compareTwoPrograms})
}

func optimizeAndOpenTheBestPoint(b *tab) {
	b.open("/optimize")
	b.fill("[name=circuit]", header+"input float t;\nqubit q;\nry(t) q;\n")
	b.fill("[name=observable]", "Z + X")
	b.click("form .primary")
	b.see("#run", "-1.41421356")
	b.see("#run", "Convergence")
	b.click("#run a[href^='/records/']")
	b.click("#head a[href^='/workbench']")
	b.click("form[data-preview] .primary")
	b.see("#run", "1.414214")
}

func compareTwoPrograms(b *tab) {
	b.open("/equivalence")
	b.click("form .primary")
	b.see("#run", "Equivalent")
	b.fill("[name=other]", header+"qubit[2] q;\ncx q[0], q[1];\n")
	b.click("form .primary")
	b.see("#run", "Not equivalent")
	b.click("#run a[href^='/records/']")
	b.click("#head a[href^='/equivalence']")
	b.value("[name=other]", header+"qubit[2] q;\ncx q[0], q[1];\n")
}
