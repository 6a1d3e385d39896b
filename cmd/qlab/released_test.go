package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const releasedLabs = "../../testdata/released"

var keepAs = flag.String("keep-lab", "", "write a lab with every kind of record to testdata/released/`NAME`")

// A reading is a command, and what it printed on the version that wrote the lab:
// its JSON, or the SHA-256 of a file.
type reading struct {
	Args   []string `json:"args"`
	JSON   object   `json:"json,omitempty"`
	SHA256 string   `json:"sha256,omitempty"`
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// TestReleasedLabsOpenWhole reads the databases that earlier versions wrote.
// They are never rewritten: a version that changes the schema adds one.
func TestReleasedLabsOpenWhole(t *testing.T) {
	t.Parallel()
	if *keepAs != "" {
		keepLab(t, filepath.Join(releasedLabs, *keepAs))
	}
	labs, err := os.ReadDir(releasedLabs)
	if err != nil || len(labs) == 0 {
		t.Fatalf("no released labs: %v", err)
	}
	for _, released := range labs {
		s := newSandbox(t)
		if err := os.CopyFS(s.dataDir, os.DirFS(filepath.Join(releasedLabs, released.Name()))); err != nil {
			t.Fatal(err)
		}
		s.wantReadings(released.Name())
	}
}

// TestReleasedArchivesOpenWhole imports what earlier versions exported from those labs.
func TestReleasedArchivesOpenWhole(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("../../testdata/archives/*.qlab")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no released archives: %v", err)
	}
	for _, archive := range archives {
		s := newSandbox(t)
		path, _ := filepath.Abs(archive) // the import fails if this does
		s.output("import", path)
		s.wantReadings(strings.TrimSuffix(filepath.Base(archive), ".qlab"))
	}
}

// wantReadings checks that the sandbox's lab reads as a released one did, and still works.
func (s *sandbox) wantReadings(name string) {
	t := s.t
	readings, err := os.ReadFile(filepath.Join(releasedLabs, name, "readings.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	s.output("doctor")
	for line := range strings.Lines(string(readings)) {
		kept := parseObject(t, line)
		var args []string
		for _, arg := range kept.list("args") {
			args = append(args, arg.(string))
		}
		if now := s.output(args...); kept["json"] != nil {
			stillHolds(t, fmt.Sprint(name, args), kept["json"], map[string]any(parseObject(t, now)))
		} else if digest(now) != kept["sha256"] {
			t.Errorf("%s %s gives other bytes", name, args)
		}
	}
	s.cli().call("run_circuit", object{"circuit": bell, "backend": "device"})
	s.cli().call("set_calibration", object{"device": "instrument", "values": object{"Q0.t1_time": 40}})
	s.output("token", "create", "ada", "--role", "member")
}

// stillHolds allows an object to have gained fields, and nothing else to change.
func stillHolds(t testing.TB, where string, kept, now any) {
	fields, isObject := kept.(map[string]any)
	items, isList := kept.([]any)
	fieldsNow, _ := now.(map[string]any)
	itemsNow, _ := now.([]any)
	switch {
	case isObject && fieldsNow != nil:
		for name := range fields {
			stillHolds(t, where+"."+name, fields[name], fieldsNow[name])
		}
	case isList && itemsNow != nil && len(items) == len(itemsNow):
		for i := range items {
			stillHolds(t, fmt.Sprintf("%s[%d]", where, i), items[i], itemsNow[i])
		}
	case toJSON(kept) != toJSON(now):
		t.Errorf("%s was %.200s, and is %.200s", where, toJSON(kept), toJSON(now))
	}
}

func keepLab(t *testing.T, dir string) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t)
	s.output("device", "reset", "--seed", "7", "--qubits", "2")
	c, ids := s.cli(), recordEveryKind(s)
	c.call("history_replay", object{"experiment_id": ids[0]})
	c.call("run_circuit", object{"circuit": bell, "precision": "f32", "notes": "=1+1, «ünï»\nsecond line", "tags": []string{"kept", "a b"}})
	c.call("cancel_run", object{"experiment_id": c.call("run_circuit", object{"circuit": endless, "background": true})["experiment_id"]})

	var readings []reading
	readJSON := func(args ...string) object {
		o := parseObject(t, s.output(args...))
		delete(o, "more") // advice, whose wording may change
		readings = append(readings, reading{Args: args, JSON: o})
		return o
	}
	readJSON("call", "get_calibration")
	readJSON("call", "get_calibration", `{"version": 1, "qubit": "Q0"}`)
	readJSON("device", "show", "--truth", "--json")
	progress := c.call("get_progress", object{"learner": "ada"})
	readings = append(readings, reading{Args: []string{"call", "get_progress", `{"learner": "ada"}`}, JSON: object{"solved": progress["solved"]}})
	var kinds []string
	for _, entry := range readJSON("history", "--limit", "1000", "--json").list("records") {
		id := object(entry.(map[string]any)).text("experiment_id")
		record := readJSON("show", id, "--limit", "1000", "--full-text", "--json")
		delete(record, "arrays") // read below, bit for bit
		kinds = append(kinds, record.text("kind"))
		for _, array := range names(record.list("array_info")) {
			args := []string{"export", id, "--array", array, "--format", "npy"}
			readings = append(readings, reading{Args: args, SHA256: digest(s.output(args...))})
		}
	}
	slices.Sort(kinds)
	if len(slices.Compact(kinds)) < 5 || progress.number("solved") == 0 {
		t.Fatalf("the lab lacks a kind of record, or a solved exercise: %v", kinds)
	}

	var lines strings.Builder
	for _, r := range readings {
		lines.WriteString(toJSON(r) + "\n")
	}
	s.output("backup", "kept.db")
	for name, text := range map[string]string{"lab.db": s.read("kept.db"), "readings.jsonl": lines.String()} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
