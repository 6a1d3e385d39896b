package main

import (
	"fmt"
	"strings"
)

// These stories check that nothing old is shown as current.
func init() {
	stories = append(stories, []story{
		{name: "old result", play: refuseARunAfterAGoodOne, provoked: []string{"400"}},
		{name: "edit again", play: editARecordAndChooseAnExample, firefox: true},
		{name: "click a gate", play: clickGatesAfterAMeasurement},
		{name: "back to a filter", play: goBackToAFilter, firefox: true},
		{name: "back to a sweep", play: goBackToASweep, firefox: true},
		{name: "paused and pruned", play: selectTextThenPrune, provoked: []string{"404"}},
		{name: "signed out", play: signOutElsewhere, serveArgs: []string{"--token", "sesame"}, provoked: []string{"401"}},
		{name: "outage", play: stopAndRestartTheServer, provoked: []string{"ERR_"}},
		{name: "device reset", play: watchAResetAndARestore},
	}...)
}

const runButton = "form[data-draft] .primary"

func refuseARunAfterAGoodOne(b *tab) {
	b.open("/workbench/cz_chevron")
	b.click(runButton)
	b.see("#run:not(.outdated)", "Good fit")
	b.choose("[name='params.qubit']", "Q3")
	b.fill("[name=seed]", "nonsense")
	b.click(runButton)
	b.see("form [role=alert]", "seed")
	b.count("form[aria-busy]", 0)
	b.see("#run.outdated", "Good fit")
	b.until(`getComputedStyle(document.querySelector("#run button")).visibility === "hidden"`)
	b.reload()
	b.see("#run.outdated", "Good fit")
}

func editARecordAndChooseAnExample(b *tab) {
	b.open("/workbench?example=bell")
	b.click(runButton)
	b.see("#run", "Counts")
	b.fill("textarea", "// a draft")
	b.click("#run a[href^='/records/']")
	b.click("#head a[href^='/workbench']")
	b.until("location.search.startsWith('?from') && document.querySelector('textarea').value.includes('Bell')")
	for range 2 { // the second time, the link is to the page itself
		b.fill("textarea", "// another draft")
		b.click(".menu summary")
		b.click("a[href$='example=bell']")
		b.until(element("textarea") + ".value.includes('Bell')")
	}

	first := b.record("check_exercise", object{"exercise_id": "1-1-a", "circuit": oneFlip + "// first", "learner": "Ada"})
	b.record("check_exercise", object{"exercise_id": "1-1-a", "circuit": oneFlip + "// latest", "learner": "Ada"})
	b.open("/learn/1-1?learner=Ada")
	b.fill("#exercise-1-1-a textarea", "// a draft")
	b.open("/records/" + first)
	b.click("#head a[href^='/learn']")
	b.value("#exercise-1-1-a textarea", oneFlip+"// first")
	b.see("#whose", "Ada")
}

func clickGatesAfterAMeasurement(b *tab) {
	b.open("/workbench")
	b.fill("textarea", header+`qubit[3] q; bit[3] c;
x q[0];
c[2] = measure q[2];
c[0] = measure q[0];
if (!c[0]) y q[1];
if (c[0]) { h q[1]; s q[1]; }
t q[1];
z q[1];`)
	b.see("[data-slot=size]", "3 qubits")
	for _, gate := range []string{"t", "h", "s"} {
		b.click(fmt.Sprintf(".diagram .op[data-tip^='%s ' i]", gate))
		b.see("[data-slot=state] h2", "after "+gate+" q[1]")
	}
	b.click(".diagram .op[data-tip^='y ' i]")
	b.see("[data-slot=state]", "not a step of this run")

	const coin = header + "qubit q; bit c; h q; c = measure q; z q;"
	b.fill("textarea", coin)
	b.click("#simulation summary")
	seen := map[string]bool{}
	for seed := 0; len(seen) < 2; seed++ {
		explained := b.api(b.url).call("explain_circuit", object{"circuit": coin, "seed": seed})
		ket := explained.text("steps.3.state.ket")
		if !seen[ket] {
			b.fill("[name=seed]", fmt.Sprint(seed))
			b.until(fmt.Sprintf("%s.textContent === %q", element(".ket"), ket))
		}
		seen[ket] = true
	}
}

func goBackToAFilter(b *tab) {
	b.record("run_circuit", object{"circuit": oneFlip})
	b.record("validate_circuit", object{"circuit": oneFlip})
	b.open("/history")
	b.fill("#search", "qubit")
	b.choose("[name=kind]", "circuit")
	b.count("#list tr", 1)
	b.back()
	b.count("#list tr", 2)
	b.value("[name=kind]", "")
	b.value("#search", "")
}

func goBackToASweep(b *tab) {
	b.open("/workbench")
	b.fill("textarea", header+"input float theta;\nqubit[1] q;\nry(theta) q[0];\n")
	b.click("footer summary")
	b.fill("[name=sweep]", "theta=0:pi:21")
	b.fill("[name=shots]", "77")
	b.click(runButton)
	b.see("#run", "21 points over theta")
	b.click("#run a[href^='/records/']")
	b.see("h1", "Sweep")
	for _, returnTo := range []func(){b.back, b.reload, func() { b.open("/workbench") }} {
		returnTo()
		b.see("#run:not(.outdated)", "21 points over theta")
		b.see(".ket", "|0⟩")
		b.count(".diagnostics .bad", 0)
		b.value("[name=shots]", "77")
	}
}

func selectTextThenPrune(b *tab) {
	id := b.record("run_circuit", object{"circuit": oneFlip})
	b.open("/")
	b.until(`getSelection().selectAllChildren(document.querySelector("#activity h2")) ?? true`)
	b.record("validate_circuit", object{"circuit": oneFlip})
	b.see("#connection", "Paused")
	b.until("getSelection().removeAllRanges() ?? true")
	b.see("#connection", "Live")
	b.count("#activity tr", 2)

	b.open("/records/" + id)
	b.output("prune", id)
	b.see("#connection", "Removed")
	b.see("#stale", "pruned")
}

func signOutElsewhere(b *tab) {
	b.open("/")
	b.press("sesame\r")
	b.see("h1", "Overview")
	b.until(`fetch("/sign-out", {method: "POST"})`)
	b.see("#connection", "Signed out")
	b.see("#stale", "sign in")
}

func stopAndRestartTheServer(b *tab) {
	skipWithoutSignals(b.t)
	b.open("/workbench")
	b.see(".ket", "|00⟩")
	b.server.stop()
	b.fill("textarea", oneFlip)
	b.see(".problems", "does not answer")
	b.click(runButton)
	b.see("footer [role=alert]", "does not answer")
	b.see("#connection", "Offline")
	b.serve("--addr", strings.TrimPrefix(b.url, "http://"))
	b.see("#connection", "Live")
	b.until(element(".ket") + ".textContent === '|1⟩' && !document.body.innerText.includes('does not answer')")
}

func watchAResetAndARestore(b *tab) {
	b.open("/device?target=Q0&value=t1_time")
	b.output("device", "reset", "--seed", "4", "--qubits", "2")
	b.see("#size", "2 simulated")
	b.count("[name=qubits] option", 3)

	lab := b.api(b.url)
	good := lab.call("set_calibration", object{"values": object{"Q0": object{"t1_time": 55}}})
	b.output("device", "drift", "--hours", "5")
	lab.call("set_calibration", object{"values": object{"Q0": object{"t1_time": 99}}})
	lab.call("set_calibration", object{"restore_version": good.at("version")})
	b.see("#versions tr", "Restored")
	b.until(`JSON.parse(document.querySelector("#trend [data-hover]").dataset.hover).points.sort((a, b) => b[0] - a[0])[0][2].includes("55")`)
}
