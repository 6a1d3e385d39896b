package main

import (
	"fmt"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const oneFlip = header + "qubit[1] q;\nx q[0];\n"

func init() {
	stories = append(stories, []story{
		{name: "first run", play: startFromAnEmptyLab, firefox: true},
		{name: "workbench", play: editStepAndRun, firefox: true},
		{name: "experiment", play: fixABadFit, firefox: true},
		{name: "sweep", play: sweepAndSweepAgain},
		{name: "live", play: watchAnAgent},
		{name: "filter and compare", play: filterAndCompare, firefox: true},
		{name: "exercise", play: solveAnExercise, firefox: true},
		{name: "tune up", play: tuneUpAndRestore, firefox: true},
		{name: "cancel", play: cancelAJob},
		{name: "download", play: downloadExports},
		{name: "markup", play: writeMarkup},
		{name: "every page", play: visitOnAPhone},
		{name: "sign in", play: signIn, serveArgs: []string{"--token", "sesame"}, provoked: []string{"401"}},
	}...)
}

func startFromAnEmptyLab(b *tab) {
	b.open("/")
	b.see("#settings", b.url+"/mcp")
	b.click(".starts button")
	b.see("h1", "Circuit")
	b.count(".diagram .op", 4)
	b.count(".bloch", 2)
	b.click("[data-tool=history_replay] button")
	b.click(".notice a[href^='/compare']")
	b.see("#measures", "Identical")
}

func editStepAndRun(b *tab) {
	b.open("/workbench")
	b.fill("textarea", header+"qubit[2] q;\nhh q[0];\n")
	b.see(".diagnostics", "gate 'hh' is not supported")
	b.see(".line.error .marked", "hh")
	b.fill("textarea", header+"qubit[2] q;\nx q[0];\ncx q[0], q[1];\n")
	b.see(".ket", "|11⟩")
	b.click("[data-step-by='-1']")
	b.see(".ket", "|01⟩")
	b.see(".line.current", "x q[0]")
	b.api(b.url).call("qca_backend_status", nil).expect(b.t, object{"record_count": 0})

	b.fill("[name=shots]", "321")
	b.click("form .primary")
	b.see("#run", "Counts")
	b.until(element("#run [data-hover]") + ".focus() ?? true")
	eventually(b.t, "the last bar is read out", func() bool { // scrolling to the result hides the tooltip
		b.press(kb.ArrowRight)
		return b.holds(element("#tooltip") + `.textContent.includes("Outcome: 11\nShots: 321")`)
	})
}

func fixABadFit(b *tab) {
	b.open("/workbench/t1_measurement")
	b.fill("[name='params.max_delay']", "10")
	b.click("form .primary")
	b.see("#run", "Bad fit")
	b.click("#run a[href$=suggested]")
	b.until(element("[name='params.max_delay']") + ".value > 10")
	b.fill("[name='params.max_delay']", "250")
	b.click("form .primary")
	b.see("#run", "Residual")
	b.click("#run [data-tool=set_calibration] button")
	b.see("#applied", "T1 time of Q0, from")
	b.api(b.url).call("get_calibration", nil).expect(b.t, object{"version": 2, "qubits.Q0.t1_time.source": "fit"})
}

func sweepAndSweepAgain(b *tab) {
	b.open("/workbench")
	b.fill("textarea", header+"input float theta;\nqubit[1] q;\nry(theta) q[0];\n")
	b.click("footer summary")
	b.fill("[name=sweep]", "theta=0:3:7")
	b.see(".ket", "|0⟩")
	b.click("form .primary")
	b.see("#run", "7 points over theta")
	b.click("#run a[href^='/records/']")
	b.click("#head a[href^='/workbench']")
	b.click("form[data-preview] .primary")
	b.see("#run", "7 points over theta")

	b.open("/workbench/t1_measurement")
	b.click("form summary")
	b.fill("[name=sweep]", "qubit=[Q1, Q2]")
	b.click("form .primary")
	b.see("#run", "2 points over qubit")
}

func watchAnAgent(b *tab) {
	b.open("/history")
	b.see("#list", "No records yet")
	b.until("window.sameLoad = true")
	agent := b.mcp().tools()
	first := agent.call("run_circuit", object{"circuit": oneFlip})
	b.click("#pick-" + first.text("experiment_id"))
	agent.call("qca_run_dry_run", object{"experiment_name": "rabi_oscillation"})
	b.see("#list tr", "Rabi oscillation")
	b.count("#list :checked", 1)
	b.until("window.sameLoad")
	b.open(strings.TrimPrefix(first.text("url"), b.url))
	b.see("#details", "test-agent")
}

func filterAndCompare(b *tab) {
	b.record("run_circuit", object{"circuit": oneFlip, "shots": 10, "notes": "walrus"})
	b.record("run_circuit", object{"circuit": header + "qubit[1] q;\nz q[0];\n", "shots": 20, "notes": "walrus"})
	b.record("run_circuit", object{"circuit": oneFlip})
	b.record("validate_circuit", object{"circuit": oneFlip, "notes": "walrus"})
	b.open("/history")
	b.press("/")
	b.fill("#search:focus", "walrus")
	b.press(kb.Enter)
	b.count("#list tr", 3)
	b.until(element("[name=kind]") + ".focus() ?? true")
	b.press("c")
	b.count("#list tr", 2)
	b.until("location.search === '?text=walrus&kind=circuit'")
	b.press("jxjx")
	b.click("[data-needs='2']")
	b.see("#measures", "Total variation distance 1")
	b.see(".differences", "shots")
	b.until("!" + element(".differences") + ".textContent.includes('backend')")
	b.see(".changes .added", "x q[0]")
	b.count(".legend li", 2)
}

func solveAnExercise(b *tab) {
	const form = "#exercise-1-1-a "
	b.open("/learn")
	b.fill("[name=learner]", "Ada")
	b.press(kb.Enter)
	b.see("#course", "Ada: 0 of")
	b.click("#course .primary")
	b.click(form + ".primary")
	b.see(form+".sides", "Expected")
	b.count(form+".bloch", 2)
	b.fill(form+"textarea", oneFlip)
	b.click(form + ".primary")
	b.see(form+"header", "Solved")
	b.click("[data-key=l]")
	b.see("#course", "Ada: 1 of")
	b.open("/learners")
	b.see("#learners tbody", "Ada")
}

func tuneUpAndRestore(b *tab) {
	b.output("device", "reset", "--seed", "4", "--qubits", "2", "--uncalibrated")
	b.open("/device")
	b.see("#calibration", "stale")
	b.click("[data-tool=tune_up] button")
	b.see("#calibration", "All fresh")
	b.see("#last-tune-up", "Success")
	b.until("window.confirm = () => true")
	b.click("#versions button")
	b.see("#calibration", "stale")
}

func cancelAJob(b *tab) {
	long := header + "qubit[22] q;\nfor int i in [0:20000] { rx(0.1) q; cx q[i % 21], q[i % 21 + 1]; }\n"
	id := b.record("run_circuit", object{"circuit": long, "background": true})
	b.open("/")
	b.count("#job-"+id+" progress", 1)
	b.until(element("#cancel-"+id) + ".requestSubmit() ?? true") // a click could fall between two redraws
	b.see("#record-"+id, "Cancelled")
}

func downloadExports(b *tab) {
	chosen, other := b.record("run_circuit", object{"circuit": oneFlip}), b.record("run_circuit", object{"circuit": oneFlip})
	b.open("/history")
	b.click("#pick-" + chosen)
	if table := b.download("button[value=csv]", "*.csv"); !strings.Contains(table, chosen) || strings.Contains(table, other) {
		b.t.Errorf("the export should hold %s alone:\n%s", chosen, table)
	}
	b.open("/records/" + chosen)
	b.click("#downloads summary")
	if source := b.download("#downloads a[href$=qasm]", "*.qasm"); source != oneFlip {
		b.t.Errorf("the source came as %q", source)
	}
}

func writeMarkup(b *tab) {
	const markup = `</textarea></pre>"'><img src=x onerror=alert(1)><b id=injected>`
	source := oneFlip + "// " + markup + "\n"
	id := b.record("run_circuit", object{"circuit": source})
	b.open("/records/" + id)
	b.fill("[name=notes]", markup)
	b.fill("[name=tags]", markup)
	b.click("[data-tool=history_annotate] button")
	b.see("#head .tag", markup)
	b.open("/records/" + id)
	b.until(fmt.Sprintf("%s.value === %q", element("[name=notes]"), markup))
	attempt := b.record("check_exercise", object{"exercise_id": "1-1-a", "circuit": source + "z q[0];", "learner": markup})
	for _, path := range []string{"/", "/history", "/learners", "/records/" + id, "/records/" + attempt, "/workbench?from=" + id, "/compare?id=" + id + "&id=" + attempt} {
		b.open(path)
		b.see("main", markup)
		b.count("img, #injected", 0)
	}
}

func visitOnAPhone(b *tab) {
	run := b.record("run_circuit", object{"circuit": header + "qubit[6] q;\nh q;\n", "tags": []string{"one", "two"}})
	fit := b.record("qca_run_dry_run", object{"experiment_name": "cz_chevron"})
	b.do("narrowing", chromedp.EmulateViewport(360, 740))
	for _, path := range []string{
		"/", "/history", "/records/" + run, "/records/" + fit, "/compare?id=" + run + "&id=" + fit,
		"/workbench", "/workbench/ramsey_measurement", "/device", "/learn", "/learn/2-3", "/learners",
		"/optimize", "/equivalence", "/fit", "/instrument", "/audit", "/challenges", "/workbench?example=wide-ghz",
	} {
		b.open(path)
		b.count("h1", 1)
		if !b.holds("document.documentElement.scrollWidth <= innerWidth") {
			b.t.Errorf("%s is wider than the screen", path)
		}
		if !b.holds(`[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button")].every(
			(e) => e.labels.length || e.ariaLabel || e.matches("button") && e.textContent.trim())`) {
			b.t.Errorf("%s has a control without a label", path)
		}
	}
	b.until("window.before = getComputedStyle(document.body).backgroundColor")
	b.click("#theme")
	b.until("getComputedStyle(document.body).backgroundColor !== window.before")
}

func signIn(b *tab) {
	b.open("/device?version=1")
	b.press("wrong" + kb.Enter)
	b.see("[role=alert]", "not a token of this lab")
	b.until("getComputedStyle(document.forms[0]).display === 'grid'")
	b.fill("[name=token]", "sesame")
	b.press(kb.Enter)
	b.see("h1", "Device")
	b.click("[action='/sign-out'] button")
	b.see("h1", "Sign in")
}
