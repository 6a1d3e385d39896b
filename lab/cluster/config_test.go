package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// onlyLetsIn runs a task under good, and sees each of bad turned away with its words.
func onlyLetsIn(t *testing.T, good Config, bad map[string]Config) {
	t.Helper()
	startWorker(t, WorkerConfig{Config: good})
	submit(t.Context(), dial(t, good), smallTask).mustMatch(t, smallTask)
	for words, config := range bad {
		awaitProblem(t, dial(t, config), words)
		if err := Work(t.Context(), WorkerConfig{Config: config}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("a worker got %v, want %q", err, words)
		}
	}
}

func TestPassword(t *testing.T) {
	t.Parallel()
	nats := startNATS(t, func(o *server.Options) { o.Username, o.Password = "lab", "p@ss" })
	good, bad := nats.config(), nats.config()
	good.URL, bad.URL = strings.Replace(good.URL, "//", "//lab:p%40ss@", 1), strings.Replace(bad.URL, "//", "//lab:wrong@", 1)
	onlyLetsIn(t, good, map[string]Config{"Authorization Violation": bad})
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	resolver := &server.MemAccResolver{}
	for _, keys := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(must(keys.PublicKey()))
		if keys == account {
			claims.Limits.DiskStorage = jwt.NoLimit
		}
		if err := resolver.Store(claims.Subject, must(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
	}
	nats := startNATS(t, func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(system.PublicKey())
	})
	good := nats.config()
	good.Credentials = fileOf(t, must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed()))))
	onlyLetsIn(t, good, map[string]Config{"Authorization Violation": nats.config()})
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	cert := fileOf(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))}))
	key := fileOf(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
	nats := startNATS(t, func(o *server.Options) {
		o.TLSConfig, o.TLSTimeout = must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true})), 30
	})
	good, untrusting := nats.config(), nats.config()
	good.CA, good.Cert, good.Key = cert, cert, key
	onlyLetsIn(t, good, map[string]Config{"certificate": untrusting})
}

func TestConfigThatCanNeverWorkIsRefusedWithoutItsSecrets(t *testing.T) {
	const address = "nats://127.0.0.1:1"
	missing := filepath.Join(t.TempDir(), "missing")
	for _, config := range []Config{
		{URL: "http://127.0.0.1:1"}, {URL: "nats://lab:hunter2/@127.0.0.1:1"}, {URL: "nats://"},
		{URL: address, Credentials: missing}, {URL: address, CA: missing}, {URL: address, Cert: missing, Key: missing},
	} {
		if _, err := Dial(config); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}
