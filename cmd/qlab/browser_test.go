package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// findChromium skips the test when there is no browser, unless one is required.
func findChromium(t *testing.T) string {
	for _, name := range []string{
		os.Getenv("QLAB_BROWSER"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const advice = "Chromium was not found: install it, or give its path in QLAB_BROWSER"
	if os.Getenv("QLAB_REQUIRE_BROWSER") == "1" {
		t.Fatal(advice)
	}
	t.Skip(advice)
	return ""
}

// startBrowser starts a headless Chromium that lasts as long as the test.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 1000), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return browser
}

// A tab shows a server of its own. Any error in its console fails the test.
type tab struct {
	*sandbox
	url string
	ctx context.Context
}

// newTab takes the HTTP statuses that the test means to provoke, which a browser logs as errors.
func newTab(t *testing.T, browser context.Context, serveArgs []string, provoked ...string) *tab {
	s := newSandbox(t)
	url := s.serve(serveArgs...).url
	ctx, closeTab := chromedp.NewContext(browser)
	console := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			expected := false
			for _, status := range provoked {
				expected = expected || strings.Contains(message.Text, "status of "+status)
			}
			if err == nil && !expected && (message.Type == "error" || message.IsException()) {
				t.Errorf("in the console: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	return &tab{s, url, ctx}
}

func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do("opening "+path, chromedp.Navigate(b.url+path))
}

// holds gives false for a script that fails, as one does while a page is replaced.
func (b *tab) holds(script string) bool {
	truth, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("document.readyState === 'complete' && Boolean("+script+")"))
	return truth
}

func (b *tab) until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.holds(script); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location + '\\n' + document.body.innerText"))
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

// click presses the mouse on an element, so it fails for one that is hidden or covered.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.until(element(selector))
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](`(e => {
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+element(selector)+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.do("clicking "+selector, chromedp.MouseClickXY(at[0], at[1]))
}

// fill replaces a field's text, as pasting would.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(%s.focus(), document.activeElement.select(), document.execCommand('insertText', false, %q))", element(selector), text))
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do("pressing "+keys, chromedp.KeyEvent(keys))
}

// download clicks, and returns the content of the file that comes.
func (b *tab) download(selector, pattern string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}); err != nil {
		b.t.Fatal(err)
	}
	b.click(selector)
	var content []byte
	eventually(b.t, "a file like "+pattern+" has come", func() bool {
		if files, _ := filepath.Glob(filepath.Join(dir, pattern)); len(files) == 1 {
			content, _ = os.ReadFile(files[0])
		}
		return len(content) > 0
	})
	return string(content)
}
