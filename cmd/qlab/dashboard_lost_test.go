package main

import (
	"fmt"
	"strings"
)

// These stories check that nothing typed, ticked or started is lost.
func init() {
	stories = append(stories, []story{
		{name: "notes of two people", play: saveNotesAfterSomeoneElse},
		{name: "unsaved notes", play: typeDuringASaveAndLeave, firefox: true},
		{name: "ticks", play: tickCompareAndGoBack, firefox: true},
		{name: "leave a run", play: leaveALongRun, firefox: true},
		{name: "twice", play: clickTwice},
	}...)
}

const saveButton = "[data-tool=history_annotate] button"

func (b *tab) stored(id string) object {
	return b.api(b.url).call("qca_history_show", object{"experiment_id": id})
}

func saveNotesAfterSomeoneElse(b *tab) {
	id := b.record("run_circuit", object{"circuit": oneFlip, "tags": []string{"cold, wet"}})
	b.open("/records/" + id)
	b.value("[name=tags]", `"cold, wet"`)
	b.fill("[name=notes]", "mine")
	b.fill("[name=tags]", `"cold, wet", second`)
	b.record("history_annotate", object{"experiment_id": id, "notes": "theirs", "tags": []string{"cold, wet", "first"}})
	b.click(saveButton)
	b.see("#toast", "Both texts are saved")
	b.value("[name=notes]", "theirs\n\nmine")
	b.stored(id).expect(b.t, object{"notes": "theirs\n\nmine", "tags": []string{"cold, wet", "second", "first"}})
}

func typeDuringASaveAndLeave(b *tab) {
	id := b.record("run_circuit", object{"circuit": oneFlip})
	b.open("/records/" + id)
	b.fill("[name=notes]", "one")
	b.until(`(notes => (notes.form.requestSubmit(), notes.value = "one two"))(document.querySelector("[name=notes]"))`)
	b.see("#toast", "Saved")
	b.see("form.unsaved", "Not saved")
	b.stored(id).expect(b.t, object{"notes": "one"})

	b.open("/history")
	b.open("/records/" + id)
	b.value("form.unsaved [name=notes]", "one two")
	b.click(saveButton)
	b.count("form.unsaved", 0)
	b.stored(id).expect(b.t, object{"notes": "one two"})
}

func tickCompareAndGoBack(b *tab) {
	var ids []string
	add := func(n int) {
		for range n {
			ids = append(ids, b.record("validate_circuit", object{"circuit": oneFlip}))
		}
	}
	add(4)
	b.open("/history")
	b.click("#pick-" + ids[0])
	b.click("#pick-" + ids[2])
	b.click("[data-needs='2']")
	b.see("h1", "Compare 2")
	add(1)
	b.back()
	b.count("#list tr", 5)
	b.until(fmt.Sprintf("[...document.querySelectorAll('#list :checked')].map((box) => box.value).join() === '%s,%s'", ids[2], ids[0]))

	add(47)
	b.see("[data-ticked]", "2 selected, 1 not on this page")
	b.click("[rel=next]")
	b.count("#list tr", 2)
	b.click("#pick-" + ids[1])
	b.click("[data-needs='2']")
	b.until(fmt.Sprintf("location.search === '?id=%s'", strings.Join([]string{ids[0], ids[2], ids[1]}, "&id=")))

	b.open("/history")
	b.see("[data-ticked]", "Select records")
	b.click("[data-tick-all]")
	b.click("[data-needs='2']")
	b.see("h1", "Compare 12")
}

func leaveALongRun(b *tab) {
	b.open("/workbench")
	b.fill("textarea", endless)
	b.click(runButton)
	b.count("#run progress", 1)
	b.reload()
	b.count("#run progress", 1)
	b.click("[data-key=o]")
	b.count(".meter progress", 1)
	b.click("[data-key=w]")
	b.count("#run progress", 1)
	b.click("[data-stop]")
	b.see("#run", "CANCELLED")

	b.click("#run a[href^='/records/']")
	b.click("[data-tool=history_replay] button")
	b.see("#results", "This is a replay")
	b.reload()
	b.see("h1", "Running")
}

func clickTwice(b *tab) {
	lab := b.api(b.url)
	b.open("/records/" + b.record("qca_run_dry_run", object{"experiment_name": "t1_measurement"}))
	b.click("[data-tool=set_calibration] button")
	b.see("#applied", "T1 time of Q0, from")
	b.count("form[aria-busy]", 0)
	b.click("[data-tool=set_calibration] button")
	b.see("#applied", "No value changed")
	lab.call("get_calibration", nil).expect(b.t, object{"version": 2})

	b.open("/device")
	b.choose("[name=qubits]", "Q0")
	b.clickTimes("[data-tool=tune_up] button", 2)
	b.see("#last-tune-up", "Success")
	// The second click of a slow double click comes after the first has been answered.
	b.until(`!document.querySelector("[data-tool=tune_up] button").dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))`)
	lab.call("history_list", object{"type": "tune_up"}).expect(b.t, object{"records.1": nil})
}
