package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

// readerZone is the browsers' time zone. It is behind UTC, so that its dates often differ.
const readerZone = "America/Los_Angeles"

// A story is one test of the dashboard. All stories share one browser, and each has a lab of its own.
type story struct {
	name      string
	play      func(*tab)
	serveArgs []string
	// provoked has parts of the console's errors that the story means to cause, such as "400".
	provoked []string
	// firefox plays the story in Firefox too.
	firefox bool
}

// stories is filled by each file's init.
var stories []story

// findBrowser skips the test when there is none, unless browsers are required.
func findBrowser(t *testing.T, browser, variable string, names ...string) string {
	if testing.Short() {
		t.Skip("a browser is slow to drive")
	}
	for _, name := range append([]string{os.Getenv(variable)}, names...) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	advice := browser + " was not found: install it, or give its path in " + variable
	if os.Getenv("QLAB_REQUIRE_BROWSER") == "1" {
		t.Fatal(advice)
	}
	t.Skip(advice)
	return ""
}

// A driver works one tab of a browser.
type driver interface {
	navigate(url string) error
	// evaluate takes an expression whose value is a string.
	evaluate(expression string) (string, error)
	clickAt(x, y float64, clicks int) error
	typeKeys(keys string) error
}

// A tab shows a server of its own.
type tab struct {
	*sandbox
	driver
	server *served
	url    string
	// ctx is nil in Firefox.
	ctx context.Context
}

func newTab(t *testing.T, story story) *tab {
	s := newSandbox(t)
	server := s.serve(story.serveArgs...)
	return &tab{sandbox: s, server: server, url: server.url}
}

// record calls a tool and returns its record's id.
func (b *tab) record(tool string, arguments object) string {
	return b.api(b.url).call(tool, arguments).text("experiment_id")
}

func (b *tab) must(what string, err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.must("opening "+path, b.navigate(b.url+path))
}

// leave runs a script that leaves the page, and waits for the next.
func (b *tab) leave(script string) {
	b.t.Helper()
	b.until("window.leaving = true")
	_, _ = b.evaluate(`addEventListener("pagehide", () => window.leaving = false), setTimeout(() => ` + script + `), ""`)
	b.until("!window.leaving")
}

func (b *tab) back() {
	b.t.Helper()
	b.leave("history.back()")
}

func (b *tab) reload() {
	b.t.Helper()
	b.leave("location.reload()")
}

// holds gives false for a script that fails, as one does while a page is replaced.
func (b *tab) holds(script string) bool {
	truth, _ := b.evaluate("String(document.readyState === 'complete' && Boolean(" + script + "))")
	return truth == "true"
}

func (b *tab) until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.holds(script); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			shown, _ := b.evaluate("location + '\\n' + document.body.innerText.replace(/\\s+/g, ' ')")
			b.t.Fatalf("gave up waiting for %s in %.3000s", script, shown)
		}
	}
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// see waits until an element has the text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s.textContent.includes(%q)", element(selector), text))
}

func (b *tab) count(selector string, n int) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

// value waits until a field holds exactly the text.
func (b *tab) value(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s.value === %q", element(selector), text))
}

// click presses the mouse on an element, so it fails for one that is hidden or covered.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.clickTimes(selector, 1)
}

// aim gives an element's centre. If the page then moves the element from under the mouse,
// the click is stopped, and window.aiming says so.
const aim = `(find => {
	const centre = () => {
		const box = find()?.getBoundingClientRect();
		return JSON.stringify(box && [box.x + box.width / 2, box.y + box.height / 2]);
	};
	find().scrollIntoView({block: "center", behavior: "instant"});
	const at = centre(), aiming = window.aiming = new AbortController();
	addEventListener("click", (event) => {
		if (find()?.contains(event.target) || centre() === at) return;
		aiming.missed = true;
		event.preventDefault();
		event.stopImmediatePropagation();
	}, {capture: true, once: true, signal: aiming.signal});
	return at;
})`

func (b *tab) clickTimes(selector string, clicks int) {
	b.t.Helper()
	for range 10 {
		b.until(element(selector))
		text, err := b.evaluate(aim + "(() => " + element(selector) + ")")
		b.must("finding "+selector, err)
		var at [2]float64
		b.must("finding "+selector, json.Unmarshal([]byte(text), &at))
		b.must("clicking "+selector, b.clickAt(at[0], at[1], clicks))
		if !b.holds("(aiming.abort(), aiming.missed)") {
			return
		}
	}
	b.t.Fatalf("%s keeps moving", selector)
}

// fill replaces a field's text, as pasting would.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(%s.focus(), document.activeElement.select(), document.execCommand('insertText', false, %q))", element(selector), text))
}

// choose picks one of a select's options.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(e => (e.value = %q, ["input", "change"].every((type) => e.dispatchEvent(new Event(type, {bubbles: true})))))(%s)`,
		value, element(selector)))
}

// press waits for autofocus, which can come after the page has loaded.
func (b *tab) press(keys string) {
	b.t.Helper()
	b.until(element("[autofocus]") + "?.matches(':focus') !== false || document.activeElement !== document.body")
	b.must("pressing "+keys, b.typeKeys(keys))
}
