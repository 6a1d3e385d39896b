package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/qlab/qlab/lab/internal/compute"
)

// Config says how to reach NATS.
type Config struct {
	// URL may list several servers, with commas between, and may hold a user and
	// password or a token. The scheme tls requires TLS.
	URL string
	// Credentials is the path of a .creds file.
	Credentials string
	// CA is a PEM file of the authorities to trust. Cert and Key are PEM files
	// that identify this process to a server which asks.
	CA, Cert, Key string

	// Tests change these.
	engine string
	timing timing
}

func (c Config) withDefaults() Config {
	c.engine, c.timing = cmp.Or(c.engine, compute.Engine), cmp.Or(c.timing, defaultTiming)
	return c
}

// address is the URL without its secrets, for messages.
func (c Config) address() (string, error) {
	var hosts []string
	for server := range strings.SplitSeq(c.URL, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		u, err := url.Parse(server)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "", errors.New("the NATS URL must look like nats://host:4222 or tls://user:password@host:4222, with any punctuation in a password percent-encoded")
		}
		hosts = append(hosts, u.Host)
	}
	return strings.Join(hosts, ", "), nil
}

// options fails on a file that cannot be used, which no retry would fix.
func (c Config) options() (nats.Options, error) {
	chosen := []nats.Option{
		nats.Name("qlab"), nats.MaxReconnects(-1), nats.ReconnectWait(retryEvery), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(5 * time.Second), nats.NoCallbacksAfterClientClose(),
		// What cannot be sent now fails, instead of arriving when it is no longer wanted.
		nats.ReconnectBufSize(-1),
	}
	if c.Credentials != "" {
		chosen = append(chosen, nats.UserCredentials(c.Credentials))
	}
	if c.CA != "" {
		chosen = append(chosen, nats.RootCAs(c.CA))
	}
	if c.Cert != "" || c.Key != "" {
		chosen = append(chosen, nats.ClientCert(c.Cert, c.Key))
	}
	options := nats.GetDefaultOptions()
	for server := range strings.SplitSeq(c.URL, ",") {
		options.Servers = append(options.Servers, strings.TrimSpace(server))
	}
	for _, choose := range chosen {
		if err := choose(&options); err != nil {
			return options, fmt.Errorf("cannot use the credentials or certificates for NATS: %w", err)
		}
	}
	return options, nil
}
