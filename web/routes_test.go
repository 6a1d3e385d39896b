package web

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestRoutesAreThosePromised(t *testing.T) {
	const name = "../testdata/promises/routes.txt"
	var routes []string
	for _, route := range guarded(t, "127.0.0.1", Config{}).Routes() {
		routes = append(routes, route.Path+" "+route.Method)
	}
	slices.Sort(routes)
	kept, err := os.ReadFile(name)
	if now := strings.Join(routes, "\n"); !slices.Equal(strings.Fields(string(kept)), strings.Fields(now)) {
		t.Errorf("%s is out of date (%v). Whatever was released must stay. The routes are now:\n%s", name, err, now)
	}
}
