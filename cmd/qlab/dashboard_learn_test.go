package main

import (
	"fmt"
	"strings"

	"github.com/chromedp/chromedp/kb"
)

// These stories take the course as learners do.
func init() {
	stories = append(stories, []story{
		{name: "learn: whose progress", play: giveANameAndFollowLinks, firefox: true},
		{name: "learn: a name given late", play: giveANameAfterTyping},
		{name: "learn: long names", play: giveLongNames, provoked: []string{"400"}},
		{name: "learn: named tokens", play: learnUnderATokensName, provoked: []string{"401"}},
		{name: "learn: first answer", play: typeTheFirstAnswer, firefox: true},
		{name: "learn: spheres", play: turnTheBlochSphere},
		{name: "learn: chart of a failure", play: readTheChartOfAFailure},
		{name: "learn: continue", play: continueWhereLeftOff},
	}...)
}

const (
	learnerField = "input[name=learner]:not([type=hidden])"
	startButton  = "#course .primary"
	firstAnswer  = "#exercise-1-1-a textarea"
)

func (b *tab) answerAs(learner, exercise, source string) {
	b.record("check_exercise", object{"exercise_id": exercise, "circuit": source, "learner": learner})
}

func (b *tab) checkAnswer(exercise, source string) {
	b.t.Helper()
	b.fill("#exercise-"+exercise+" textarea", source)
	b.click("#exercise-" + exercise + " .primary")
}

func (b *tab) arriveAt(end string) {
	b.t.Helper()
	b.until(fmt.Sprintf("location.href.endsWith(%q)", end))
}

func giveANameAndFollowLinks(b *tab) {
	b.answerAs("", "1-1-a", oneFlip+"// someone's")
	b.answerAs("Bo", "1-1-a", oneFlip+"// Bo's")
	b.open("/learn/1-1")
	b.see("#whose", "no name")
	b.until("!" + element(firstAnswer) + ".value.includes('someone')")
	b.click("#standing-1-1-a a")
	b.until(element(firstAnswer) + ".value.includes('someone')")

	b.open("/learn")
	b.fill(learnerField, "さくら")
	b.click(startButton)
	b.see("#whose", "さくら")
	b.arriveAt("/learn/1-1")
	b.count("a[href*=learner]", 0)
	b.until("!" + element(firstAnswer) + ".value.includes('someone')")
	b.open("/learn/2-3")
	b.see("#whose", "さくら")

	b.open("/learn/1-1?learner=Bo")
	b.see("#whose", "count as theirs")
	b.open("/learn/1-1?learner=さくら")
	b.arriveAt("/learn/1-1")
}

func giveANameAfterTyping(b *tab) {
	b.open("/learn/1-1")
	b.fill(firstAnswer, oneFlip)
	b.fill(learnerField, "Ada")
	b.press(kb.Enter)
	b.see("#whose", "progress of Ada")
	b.value(firstAnswer, oneFlip)
	b.click("#exercise-1-1-a .primary")
	b.see("#standing-1-1-a", "Solved")
	b.open("/learners")
	b.see("#learners tbody", "Ada")
	b.count("#learners tbody tr", 1)
}

func giveLongNames(b *tab) {
	long := strings.Repeat("さ", 50)
	b.open("/learn")
	b.fill(learnerField, long)
	b.press(kb.Enter)
	b.see("#course", long+": 0 of")
	b.fill(learnerField, strings.Repeat("さ", 129))
	b.press(kb.Enter)
	b.see("[role=alert]", "exceeds the limit of 128 characters")
	b.click("[data-key=l]")
	b.count("[role=alert]", 0)
	b.see("#course", long+": 0 of")
}

func learnUnderATokensName(b *tab) {
	b.answerAs("Bo", "1-1-a", oneFlip)
	b.open("/learn")
	b.fill(learnerField, "Bo")
	b.press(kb.Enter)
	b.see("#course", "Bo: 1 of")

	token := strings.TrimSpace(b.output("token", "create", "mei", "--role", "member"))
	b.open("/learn")
	b.fill("[name=token]", token)
	b.press(kb.Enter)
	b.see("#course", "mei: 0 of")
	b.count(learnerField, 0)
	b.click(startButton)
	b.see("#whose", "progress of mei")
	b.checkAnswer("1-1-a", oneFlip)
	b.see("#standing-1-1-a", "Solved")

	b.open("/learn/1-1?learner=Bo")
	b.see("#whose", "not answer for them")
	b.count(".exercise .primary:enabled, #whose button", 0)
	b.click("#whose a")
	b.see("#whose", "progress of mei")
}

func typeTheFirstAnswer(b *tab) {
	const form = "#exercise-1-1-a "
	b.open("/learn/1-1")
	b.click(form + ".line:has(.token-comment)")
	b.press("x q[0]")
	b.see(form+".problems", "';'")
	b.click(form + ".primary")
	b.see(form+".notice.active", "uses up no hint")
	b.click(form + ".line.error")
	b.press(";")
	b.until(element(firstAnswer) + ".value.includes('\\nx q[0]') && !" + element(firstAnswer) + ".value.includes('//')")
	b.count(form+".diagram .op", 1)
	b.count(form+".problems li", 0)
	b.click(form + ".primary")
	b.see(form+".notice.good", "Correct")

	// The keyboard starts at the comment too, and the lines for it are an answer by themselves.
	b.until("(" + element("#exercise-1-1-b textarea") + ".focus(), true)")
	b.press("x q[1];")
	b.until(element("#exercise-1-1-b textarea") + ".value.endsWith('q;\\n\\nx q[1];\\n')")
	b.fill("#exercise-1-1-c textarea", "x q[0]; x q[3];")
	b.count("#exercise-1-1-c .diagram .op", 2)
	b.count("#exercise-1-1-c .problems li", 0)
}

func turnTheBlochSphere(b *tab) {
	points := func(reading string) {
		b.t.Helper()
		b.until(fmt.Sprintf("%s.dataset.tip === %q", element("#exercise-1-4-d [data-slot=spheres] .bloch"), reading))
	}
	b.open("/learn/1-4")
	b.count("article .bloch", 9)
	points("x = 0\ny = -0.96\nz = -0.28") // the state that is given
	b.fill("#exercise-1-4-d textarea", "s q[0];")
	points("x = 0.96\ny = 0\nz = -0.28")
}

// The answer is right for |0⟩, where a plain run of it starts, and wrong for |+⟩.
func readTheChartOfAFailure(b *tab) {
	const feedback = "#feedback-1-5-e "
	b.open("/learn/1-5")
	b.checkAnswer("1-5-e", "c[0] = measure q[0];")
	b.see(feedback+".notice.bad", "0 (50%), 1 (50%)")
	b.see(feedback+".card h2", "Your outcomes on the input (|0⟩ + |1⟩)/√2")
	b.see(feedback+".card", "Probability")
}

func continueWhereLeftOff(b *tab) {
	goOn := func(end string) {
		b.t.Helper()
		b.open("/learn")
		b.see(startButton, "Continue")
		b.click(startButton)
		b.arriveAt(end)
	}
	b.answerAs("", "2-3-b", "h q[0];")
	goOn("/learn/2-3#exercise-2-3-b")
	b.answerAs("", "2-3-e", "ry(pi/4) q[1]; c = measure q;")
	goOn("/learn/2-4")
}
