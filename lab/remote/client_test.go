package remote

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qlab/qlab/lab"
)

func clientOf(t *testing.T, handler http.HandlerFunc) (*Client, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(server.URL+"/", "")
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func TestFaultyServersAreNamedAndAWriteIsSentOnce(t *testing.T) {
	for want, misbehave := range map[string]http.HandlerFunc{
		"timed out":         func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"cannot be reached": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"not a JSON object": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Welcome</html>") },
		"status 503":        func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", http.StatusServiceUnavailable) },
		"redirects to": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
		"broke off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", eventStream)
			_, _ = io.WriteString(w, "event: progress\ndata: 0.5\n\nevent: reply\ndata: {\"cou")
		},
	} {
		var posts atomic.Int32
		client, server := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				_, _ = io.WriteString(w, `{"status": "ok", "service": "qlab"}`)
				return
			}
			posts.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			misbehave(w, r)
		})
		if want == "timed out" {
			client.idleTimeout = time.Second
		}
		_, err := client.Call(t.Context(), lab.Request{Tool: "run_circuit"})
		got := lab.AsError(err)
		if got.Code != codeRemote || !strings.Contains(got.Message, want) || !strings.Contains(got.Message, server.URL) || posts.Load() != 1 {
			t.Errorf("want %q and the URL after one request; got %+v after %d", want, got, posts.Load())
		}
	}
}

func TestUnreachableServerIsNamedWithoutItsPassword(t *testing.T) {
	_, server := clientOf(t, nil)
	server.Close()
	client, err := New("http://me:hunter2@"+server.Listener.Addr().String(), "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Call(t.Context(), lab.Request{Tool: "list_backends"})
	if err == nil || !strings.Contains(err.Error(), server.Listener.Addr().String()+" cannot be reached") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestBaseURLMustBeHTTP(t *testing.T) {
	for _, address := range []string{"ftp://lab.example", "http://", "http://a b"} {
		if _, err := New(address, ""); err == nil || !strings.Contains(err.Error(), "not an http or https address") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
