package web

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// hosts are the names by which the server may be reached. Refusing all others
// keeps out a web page whose own name has been pointed at this address.
type hosts struct {
	// given are the names that the server was told, and found those that it has.
	given, found []string
	// public servers answer to any IP address, which no page can point elsewhere.
	public bool
}

func knownHosts(config Config, address *net.TCPAddr, certificate *tls.Certificate) hosts {
	h := hosts{public: !address.IP.IsLoopback(), found: []string{hostname(config.Addr)}}
	for _, name := range config.Hosts {
		h.given = append(h.given, hostname(name))
	}
	if certificate != nil {
		h.found = append(h.found, certificate.Leaf.DNSNames...)
	}
	if name, err := os.Hostname(); err == nil && h.public {
		h.found = append(h.found, hostname(name))
	}
	h.found = slices.DeleteFunc(h.found, func(name string) bool { return name == "" || net.ParseIP(name) != nil })
	return h
}

// url is the address that links should use.
func (h hosts) url(address *net.TCPAddr, secure bool) string {
	link := url.URL{Scheme: "http", Host: address.String()}
	if secure {
		link.Scheme = "https"
	}
	if address.IP.IsUnspecified() {
		names := slices.Concat(h.given, h.found, []string{"localhost"})
		name := names[slices.IndexFunc(names, func(name string) bool { return !strings.HasPrefix(name, "*") })]
		link.Host = net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	return link.String()
}

func (h hosts) allow(name string) bool {
	return isLoopback(name) || slices.Contains(h.given, name) || slices.Contains(h.found, name) || h.public && net.ParseIP(name) != nil
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

func isLoopback(name string) bool { return name == "localhost" || net.ParseIP(name).IsLoopback() }

func (s *server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if name := hostname(c.Request().Host); !s.hosts.allow(name) {
			return forbid(c, "the Host '%.100s' is not this server's: if it should be, start qlab serve with --allow-host", name)
		}
		return next(c)
	}
}

// checkOrigin refuses what another site's page asks of a browser, except to
// follow a link.
func (s *server) checkOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		if origin := r.Header.Get("Origin"); origin != "" && !s.hosts.own(origin, r.Host) {
			return forbid(c, "requests from the Origin '%.100s' are not allowed", origin)
		}
		site := r.Header.Get("Sec-Fetch-Site")
		link := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate"
		if (site == "cross-site" || site == "same-site") && !link {
			return forbid(c, "requests from another origin are not allowed (Sec-Fetch-Site is %s)", site)
		}
		return next(c)
	}
}

// own reports whether origin is the server's: as the request named it, by
// another name for loopback, or by a given name, as it is behind a proxy.
func (h hosts) own(origin, host string) bool {
	from, err := url.Parse(origin)
	if err != nil || from.Host == "" {
		return false
	}
	name := hostname(from.Host)
	sameHost := name == hostname(host) || isLoopback(name) && isLoopback(hostname(host))
	return sameHost && from.Port() == (&url.URL{Host: host}).Port() || slices.Contains(h.given, name) && from.Port() == ""
}

// forbid answers in JSON even to a browser, which could load no page's styles.
func forbid(c echo.Context, format string, args ...any) error {
	return sendRefusal(c, &lab.Error{Code: "FORBIDDEN", Message: fmt.Sprintf(format, args...)})
}

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin") // with no-referrer, a form's Origin is null
		header.Set("Cache-Control", "no-store")
		return next(c)
	}
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
