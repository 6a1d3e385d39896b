package main

import "testing"

func init() {
	stories = append(stories, story{name: "instrument", play: askApproveAndApply})
}

func askApproveAndApply(b *tab) {
	b.open("/instrument")
	b.see("#scripts", "There are none")
	scripts := newBench(b.t.(*testing.T), b.sandbox)
	b.url = scripts.serve().url

	b.open("/instrument/power_rabi")
	b.fill("[name='params.qubit']", "Q7")
	b.click("form .primary")
	b.see(".request", `"Q7"`)
	b.see("#script", "def power_rabi")
	b.click(".request .primary")
	b.see("[role=log]", "driving Q7")
	b.see("#results", "Good fit")
	b.click("[data-tool=set_calibration] button")
	b.see("#applied", "instrument's calibration changed")

	scripts.ask("trouble", object{"note": "<b>bold</b>"})
	b.open("/")
	b.click(".notice a[href='/instrument']")
	b.see("#instrument-values", "Measured")
	b.see(".request", "<b>bold</b>")
	b.fill(".request [name=note]", "not now")
	b.click(".request [data-post$=reject] button")
	b.see("#requests", "Nothing awaits approval")
	b.open("/audit")
	b.see("#entries", "not now")
	scripts.wantRuns(0)
}
