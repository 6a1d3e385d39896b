package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

func TestDashboardInChromium(t *testing.T) {
	browser := startChromium(t)
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			b := newTab(t, story)
			b.ctx = openChromiumTab(t, browser, story)
			b.driver = chromiumTab{b.ctx}
			story.play(b)
		})
	}
}

// startChromium starts a headless Chromium that lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	path := findBrowser(t, "Chromium", "QLAB_BROWSER",
		"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 1000), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),      // it does not start as root otherwise
		chromedp.Flag("force-prefers-reduced-motion", true), // a click misses while the page scrolls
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

// openChromiumTab opens a tab without cookies. Any error in its console fails the test.
func openChromiumTab(t *testing.T, browser context.Context, story story) context.Context {
	ctx, closeTab := chromedp.NewContext(browser)
	console := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			expected := slices.ContainsFunc(story.provoked, func(text string) bool { return strings.Contains(message.Text, text) })
			if err == nil && !expected && (message.Type == "error" || message.IsException()) {
				t.Errorf("in the console: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listening.Wait()
	})
	_, err := chromedp.Call(ctx, network.ClearBrowserCookies, struct{}{})
	if err == nil {
		_, err = chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: readerZone})
	}
	if err != nil {
		t.Fatal(err)
	}
	return ctx
}

type chromiumTab struct{ ctx context.Context }

func (c chromiumTab) do(steps ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, steps...)
}

func (c chromiumTab) navigate(url string) error  { return c.do(chromedp.Navigate(url)) }
func (c chromiumTab) typeKeys(keys string) error { return c.do(chromedp.KeyEvent(keys)) }

func (c chromiumTab) clickAt(x, y float64, clicks int) error {
	var steps []chromedp.Action[chromedp.Void]
	for n := range clicks {
		steps = append(steps, chromedp.MouseClickXY(x, y, chromedp.ClickCount(n+1)))
	}
	return c.do(steps...)
}

func (c chromiumTab) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression))
}

// do and download work only in Chromium.
func (b *tab) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(what, chromiumTab{b.ctx}.do(steps...))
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
