package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func TestDashboardInFirefox(t *testing.T) {
	browser := startFirefox(t)
	for _, story := range stories {
		if story.firefox {
			t.Run(story.name, func(t *testing.T) {
				b := newTab(t, story)
				b.driver = browser
				b.open("/health")
				b.must("deleting cookies", browser.command("WebDriver:DeleteAllCookies", object{}, nil))
				story.play(b)
			})
		}
	}
}

// firefoxSettings let it choose a free port, and keep it off the network.
var firefoxSettings = object{
	"marionette.port": 0, "network.dns.disabled": true, "devtools.jsonview.enabled": false,
	"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false,
	"app.normandy.enabled": false, "extensions.update.enabled": false, "media.gmp-manager.updateEnabled": false,
	"browser.safebrowsing.malware.enabled": false, "browser.safebrowsing.phishing.enabled": false,
	"datareporting.policy.dataSubmissionEnabled": false, "toolkit.telemetry.enabled": false,
	"dom.push.connection.enabled": false, "browser.region.update.enabled": false,
	"ui.prefersReducedMotion": 1, // a click misses while the page scrolls
}

// A firefox is driven over Marionette, its own protocol: each message is a
// length, a colon, and that much JSON.
type firefox struct {
	conn net.Conn
	in   *bufio.Reader
}

func startFirefox(t *testing.T) *firefox {
	path := findBrowser(t, "Firefox", "QLAB_FIREFOX", "firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
	s := newSandbox(t)
	var settings strings.Builder
	for name, value := range firefoxSettings {
		fmt.Fprintf(&settings, "user_pref(%q, %v);\n", name, value)
	}
	s.write("profile/user.js", settings.String())
	profile := filepath.Join(s.dir, "profile")
	cmd := exec.Command(path, "--headless", "--marionette", "--no-remote", "--profile", profile, "--window-size", "1280,1000")
	cmd.Env = append(os.Environ(), "HOME="+s.dir, "TZ="+readerZone)
	process := s.start(cmd)

	f := &firefox{}
	eventually(t, "Firefox listens", func() bool {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			f.conn, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return err == nil
	})
	f.in = bufio.NewReader(f.conn)
	t.Cleanup(func() {
		if f.command("Marionette:Quit", object{}, nil) == nil {
			process.wait() // it writes to its profile until it ends
		}
		f.conn.Close()
	})
	var greeting object
	if err := errors.Join(f.receive(&greeting), f.command("WebDriver:NewSession", object{}, nil)); err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	return f
}

func (f *firefox) receive(into any) error {
	var length int
	if _, err := fmt.Fscanf(f.in, "%d:", &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(f.in, text); err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (f *firefox) command(name string, parameters object, result any) error {
	const request = 0
	text := toJSON([]any{request, 1, name, parameters})
	_ = f.conn.SetDeadline(time.Now().Add(patience)) // a closed connection fails the write too
	if _, err := fmt.Fprintf(f.conn, "%d:%s", len(text), text); err != nil {
		return err
	}
	var failure object
	if err := f.receive(&[]any{nil, nil, &failure, result}); err != nil || failure == nil {
		return err
	}
	return fmt.Errorf("%s: %s", failure.text("error"), failure.text("message"))
}

func (f *firefox) navigate(url string) error {
	return f.command("WebDriver:Navigate", object{"url": url}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var result struct{ Value string }
	err := f.command("WebDriver:ExecuteScript", object{"script": "return (" + expression + ")", "args": []any{}}, &result)
	return result.Value, err
}

func (f *firefox) perform(device string, actions []object) error {
	return f.command("WebDriver:PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) clickAt(x, y float64, clicks int) error {
	// Releasing forgets the last click, or two quick ones would count as a double click.
	if err := f.command("WebDriver:ReleaseActions", object{}, nil); err != nil {
		return err
	}
	actions := []object{{"type": "pointerMove", "x": int(x), "y": int(y)}}
	for range clicks {
		actions = append(actions, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
	}
	return f.perform("pointer", actions)
}

var webDriverKeys = strings.NewReplacer(kb.Enter, "\uE007", kb.ArrowRight, "\uE014")

func (f *firefox) typeKeys(keys string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions)
}
