package main

import "testing"

func TestMarkdownKeepsItsStructureInATerminal(t *testing.T) {
	for given, want := range map[string]string{
		"| In | Out |\n|---|---|\n| \\|0⟩ | **\\|1⟩** |": "  In   Out\n  ──   ───\n  |0⟩  |1⟩\n",
		"3. one\n   - two\n4. three":                     "3. one\n   - two\n4. three\n",
		"2 * a * b, a \\* b, [c](d)":                     "2 * a * b, a * b, c (d)\n",
		"> a &lt; b\n\n~~~\n# no heading\n~~~":           "> a < b\n\n    # no heading\n",
	} {
		if got := plainText(given, 40); got != want {
			t.Errorf("%q gave:\n%s\nwant:\n%s", given, got, want)
		}
	}
}
