package main

import (
	"context"
	"io"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/qasm"
)

// A program is a circuit's source, and the name to report it by.
type program struct{ name, source string }

// readProgram reads a file with its local includes, or standard input for "-".
func (a *app) readProgram(ctx context.Context, path string) (program, error) {
	p, err := program{name: path}, error(nil)
	if path == "-" {
		p.name = "<stdin>"
		p.source, err = a.readInput(ctx)
	} else {
		p.source, err = qasm.ReadFile(path)
	}
	if err != nil && ctx.Err() == nil {
		err = &lab.Error{Code: "INVALID_CIRCUIT", Message: err.Error()}
	}
	return p, err
}

func (a *app) readInput(ctx context.Context) (string, error) {
	raw, err := readBytes(ctx, a.stdin)
	if err != nil {
		return "", err
	}
	return qasm.Decode(raw)
}

// maxInputSize is just over the limit on a request, which the tool then enforces.
const maxInputSize = 2*lab.MaxRequestSize + 4 // UTF-16 is twice as long

func readBytes(ctx context.Context, r io.Reader) ([]byte, error) {
	var raw []byte
	read := make(chan error, 1)
	go func() {
		var err error
		raw, err = io.ReadAll(io.LimitReader(r, maxInputSize))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, lab.AsError(ctx.Err())
	case err := <-read:
		return raw, err
	}
}

func (a *app) printDiagnostics(p program, diagnostics []qasm.Diagnostic) {
	for _, d := range diagnostics {
		a.notef("%s\n", d.Render(p.name, p.source))
	}
}

// setProgram makes p the invocation's circuit, and shows a refusal's
// diagnostics in its source.
func (a *app) setProgram(in *invocation, p program) {
	in.arguments["circuit"] = p.source
	in.explain = func(refusal *lab.Error) bool {
		a.printDiagnostics(p, refusal.Diagnostics)
		return len(refusal.Diagnostics) > 0
	}
}
