package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestWorkflowsUseAPatchedGoAndRunEveryArchive(t *testing.T) {
	find := func(path, pattern string) (found []string) {
		text, err := os.ReadFile("../../" + path)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
			found = append(found, match[1])
		}
		if found == nil {
			t.Fatalf("%s lacks %s (%v)", path, pattern, err)
		}
		return found
	}
	const workflow = ".github/workflows/ci.yml"
	want := `: "` + find("go.mod", `(?m)^go (\d+\.\d+)`)[0] + `.x"`
	for _, version := range find(workflow, `go-version(\S+ \S+)`) {
		if version != want {
			t.Errorf("a job has go-version%s, want go-version%s", version, want)
		}
	}
	built, run := find("scripts/release.sh", `TARGETS:-([^}]+)`)[0], strings.Join(find(workflow, `\{target: ([^,]+)`), " ")
	if built != run {
		t.Errorf("archives are built for %s, and run on %s", built, run)
	}
}
