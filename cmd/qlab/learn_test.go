package main

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const flipAnswer = `OPENQASM 3.0; include "stdgates.inc"; qubit[1] q; x q[0];`

func TestLearnFromStarterToPass(t *testing.T) {
	s := newSandbox(t).with("QLAB_LEARNER=ada")
	step := func(status int, want string, args ...string) ended {
		t.Helper()
		result := s.run(append([]string{"learn"}, args...)...)
		if result.status != status || !strings.Contains(result.stdout+result.stderr, want) {
			t.Fatalf("learn %v: want status %d and %q, got %+v", args, status, want, result)
		}
		return result
	}
	step(0, "Begin with: qlab learn start 1-1-a", "lesson")
	step(0, "Write your answer in 1-1-a.qasm", "start")
	failed := step(1, "Hint: ", "check", "1-1-a.qasm")
	_, id, _ := strings.Cut(failed.stdout, "qlab learn explain ")
	step(0, "|0⟩", "explain", strings.Fields(id)[0])

	s.write("mine.qasm", flipAnswer)
	step(1, "qlab learn check 1-1-a mine.qasm", "check", "mine.qasm")
	s.write("1-1-a.qasm", flipAnswer)
	step(0, "already there", "start", "1-1-a")
	if kept, err := os.ReadFile(filepath.Join(s.dir, "1-1-a.qasm")); err != nil || string(kept) != flipAnswer {
		t.Fatalf("start replaced an answer with %q (%v)", kept, err)
	}
	step(0, "qlab learn start 1-1-b", "check", "1-1-a.qasm")
	step(0, "ada has solved 1 of")
	step(0, "bo has solved 0 of", "--learner", "bo")

	s.write("lessons/bad.md", "# 9-1: Mine\n\n```qasm\nqubit q;\nflip q;\n```\n")
	step(1, "bad.md:5: gate 'flip'", "--lessons", "lessons")
}

func TestOfProcessesThatRaceOneSolvesFirst(t *testing.T) {
	s := newSandbox(t)
	var passed, first atomic.Int32
	var racing sync.WaitGroup
	for range 6 {
		racing.Go(func() {
			reply := s.pipe(flipAnswer, "learn", "check", "1-1-a", "-", "--json").stdout
			passed.Add(int32(strings.Count(reply, `"passed":true`)))
			first.Add(int32(strings.Count(reply, `"newly_solved":true`)))
		})
	}
	racing.Wait()
	if passed.Load() != 6 || first.Load() != 1 {
		t.Errorf("%d of 6 passed, and %d were newly solved", passed.Load(), first.Load())
	}
}

func TestAnAgentIsOfferedThePromptsThatItsToolsAllow(t *testing.T) {
	const session = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"prompts/list"}
{"jsonrpc":"2.0","id":3,"method":"prompts/get","params":{"name":"tutor","arguments":{"learner":"ada"}}}
{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"check_exercise","arguments":{"exercise_id":"0-0-a","circuit":""}}}
`
	s := newSandbox(t)
	all, tutorOnly := s.pipe(session, "mcp").stdout, s.pipe(session, "mcp", "--tools", "tutor").stdout
	for _, want := range []string{`"name":"tutor"`, `"name":"calibrate"`, `learner name \"ada\"`, `"id":4,"error":{"code":-32602`} {
		if !strings.Contains(all, want) || strings.Contains(tutorOnly, want) == (want == `"name":"calibrate"`) {
			t.Errorf("%s is wrongly present or absent in:\n%s\n%s", want, all, tutorOnly)
		}
	}
}

func TestMarkdownIsLaidOutForATerminal(t *testing.T) {
	got := plainText("## Title\n\nOne **two**\n*three* `2 * a * b` four\n\n- five six seven eight nine\n\n```qasm\nh  q;\n```", 20)
	want := "Title\n─────\n\nOne two three `2 * a\n* b` four\n\n- five six seven\n  eight nine\n\n    h  q;\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
