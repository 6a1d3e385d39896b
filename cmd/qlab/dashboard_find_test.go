package main

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // for the reader's zone, on a system without it
)

// These stories check that what a user looks for is there.
func init() {
	stories = append(stories, []story{
		{name: "change the device", play: setAgeAndReset},
		{name: "keep the qubit", play: switchExperiments},
		{name: "time zone", play: filterByLocalDate, firefox: true},
		{name: "rows", play: readTheRows},
		{name: "compare sweeps", play: compareSweepsAndLongLines},
		{name: "fields", play: typeInputsAsPeopleDo},
	}...)
}

func setAgeAndReset(b *tab) {
	b.open("/device?target=Q1&value=t1_time")
	b.fill("#trend input", "61.5")
	b.click("#trend button")
	b.see("#changed", "T1 time of Q1, from")
	b.see("#trend h2", "61.5")
	b.fill("[name=hours]", "500")
	b.click("[data-post$=drift] button")
	b.see("#calibration", "clock 500 h")
	b.until("window.confirm = () => true")
	b.fill("input[name=qubits]", "3")
	b.click("[data-post$=reset] button")
	b.see("#size", "3 simulated")
	b.see("#calibration", "clock 0 h")
}

func switchExperiments(b *tab) {
	const qubit = "[name='params.qubit']"
	b.open("/workbench/rabi_oscillation")
	b.choose(qubit, "Q3")
	b.click("a[href$=t1_measurement]")
	b.see("form h2", "T1")
	b.value(qubit, "Q3")
	b.fill("[name='params.max_delay']", "10")
	b.click(runButton)
	b.click("#run a[href$=suggested]")
	b.until("location.search.endsWith('suggested')")
	b.value(qubit, "Q3")
}

func filterByLocalDate(b *tab) {
	zone, err := time.LoadLocation(readerZone)
	b.must("finding the time zone", err)
	made, err := time.Parse(time.RFC3339, b.stored(b.record("run_circuit", object{"circuit": oneFlip})).text("timestamp"))
	b.must("reading the time", err)
	made = made.In(zone)
	date := made.Format(time.DateOnly)
	midnight := time.Date(made.Year(), made.Month(), made.Day(), 0, 0, 0, 0, zone).UTC().Format("2006-01-02T15:04:05.000Z")

	b.open("/history")
	b.fill("[name=since]", date)
	b.fill("[name=until]", date)
	b.press("\r")
	for range 2 {
		// At some hours both zones have one date, so the instant is checked too.
		b.until(fmt.Sprintf("new URLSearchParams(location.search).get('since') === %q", midnight))
		b.see("#total", "1 of 1 record matches")
		b.value("[name=until]", date)
		b.open("/history?since=" + date + "&until=" + date)
	}
}

func readTheRows(b *tab) {
	tuneUp := b.record("tune_up", object{"qubits": []string{"Q0"}})
	long := strings.Repeat("long ", 20)
	run := b.record("run_circuit", object{"circuit": oneFlip, "notes": "for the report", "tags": []string{"Cold", long, long + "too"}})
	b.open("/records/" + run)
	b.click("[data-tool=history_replay] button")
	b.see("#replay-verdict", "It is identical")
	b.back()
	b.count("#replays a", 1)
	for _, path := range []string{"/", "/history"} {
		b.open(path)
		b.count(".records tr", 3)
		b.see(".records tr .replay", "Replay")
		b.see("#record-"+run, "for the report")
		b.until(element("#record-"+run+" .what") + ".offsetWidth > 200")
	}
	b.click("#record-" + tuneUp + " .steps")
	b.see("#list", "Rabi oscillation")
	b.open("/history?tag=cOLD")
	b.see("#total", "1 of")
}

func compareSweepsAndLongLines(b *tab) {
	var ids []string
	for i := range 12 {
		source := header + "input float theta; qubit q; " + strings.Repeat("id q; ", 60) + fmt.Sprintf("ry(%d * theta) q;\n", i+1)
		arguments := object{"circuit": source, "observables": []string{"Z"}}
		ids = append(ids, b.record("run_sweep", object{"tool": "run_circuit", "arguments": arguments, "sweep": object{"theta": []int{0, 1, 2}}}))
	}
	b.open("/compare?id=" + strings.Join(ids, "&id="))
	b.see("#measures", "Points in common 3")
	b.see(".changes .removed", "ry(1 * theta)")
	b.see(".changes .added", "ry(2 * theta)")
	b.until(`new Set([...document.querySelector(".legend").querySelectorAll("[class*=ink-]")].map((e) => getComputedStyle(e).color)).size === 12`)
	b.click(".compared .button")
	b.see(".changes .removed", "ry(2 * theta)")
}

func typeInputsAsPeopleDo(b *tab) {
	b.open("/workbench")
	b.fill("textarea", header+"input bit[3] b;\nqubit[3] q;\nfor int i in [0:2] if (b[i]) x q[i];\n")
	b.see(".diagnostics", `as in {"b": 1}`)
	b.click("footer summary")
	for text, ket := range map[string]string{`{"b": 1}`: "|001⟩", "b=101": "|101⟩", "b=6": "|110⟩"} {
		b.fill("[name=inputs]", text)
		b.see(".ket", ket)
	}
	b.fill("textarea", header+"input bit[8] b;\nqubit[8] q;\nfor int i in [0:7] if (b[i]) x q[i];\n")
	b.fill("[name=inputs]", "b=101")
	b.see(".diagnostics", "bit[8]")

	b.open("/workbench/t1_measurement")
	b.click("form summary")
	b.fill("[name=sweep]", "qubit=Q0,Q1, num_averages=1000,2000:3000:2")
	b.click(runButton)
	b.see("#run", "6 points")
}
