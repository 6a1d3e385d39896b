package web

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qlab/qlab/lab"
)

func TestServesTLS(t *testing.T) {
	// It lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	l, err := lab.Open(t.Context(), lab.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	client, asked := lender.Client(), false
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	err = Serve(ctx, l, Config{Addr: "127.0.0.1:0", Token: secret, TLSCert: file, TLSKey: file, Ready: func(address string) {
		defer stop()
		response, err := client.PostForm(address+signInPath, url.Values{"token": {secret}})
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		asked = true
		if !strings.HasPrefix(address, "https://") || !response.Cookies()[0].Secure {
			t.Errorf("%s gave the cookie %v", address, response.Cookies())
		}
	}})
	if err != nil || !asked {
		t.Errorf("asked: %t; %v", asked, err)
	}
}

func TestRefusesToListenBeyondLoopbackWithoutAToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if err := Serve(t.Context(), nil, Config{Addr: address, Token: " "}); err == nil || !strings.Contains(err.Error(), "needs a token") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
