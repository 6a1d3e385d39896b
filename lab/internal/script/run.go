package script

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/qlab/qlab/lab/internal/compute"
)

import _ "embed"

//go:embed supervise.py
var superviseProgram []byte

const (
	maxLogSize    = 8 << 20
	maxResultSize = 16 << 20
	// maxStopTime is how long the supervisor may take to end a script's processes.
	maxStopTime = 10 * time.Second
)

// Run implements [Host].
func (f *Folder) Run(ctx context.Context, request Request, log io.Writer) ([]byte, error) {
	instructions, err := f.instructions(ctx, request)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "qlab-script-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	program, calibrationFile := filepath.Join(temp, "qlab_supervise.py"), filepath.Join(temp, "calibration.json")
	calibration, err := json.Marshal(request.Calibration)
	if err := errors.Join(err, os.WriteFile(program, superviseProgram, 0o600), os.WriteFile(calibrationFile, calibration, 0o600)); err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, failure(CodeTimeout,
		"the script was stopped at the time limit of %s: --script-timeout raises it", f.timeout))
	defer cancel()
	var result bytes.Buffer
	var printed Log
	cmd := exec.CommandContext(ctx, f.python, "-u", "-B", program)
	cmd.Dir, cmd.WaitDelay = f.dir, maxStopTime
	cmd.Env = append(environment(), "PYTHONIOENCODING=utf-8", "QLAB_CALIBRATION="+calibrationFile, "QLAB_EXPERIMENT_ID="+request.ID)
	cmd.Stdout = &limitedWriter{&result, maxResultSize, stop, failure(CodeTooMuch, "the script's result exceeds the limit of %d MiB", maxResultSize>>20)}
	cmd.Stderr = &limitedWriter{io.MultiWriter(log, &printed), maxLogSize, stop, failure(CodeTooMuch,
		"the script was stopped because its log exceeds the limit of %d MiB", maxLogSize>>20)}
	err = supervise(cmd, instructions)
	switch cause := context.Cause(ctx); {
	case json.Valid(result.Bytes()): // the data stands, however the process ended afterwards
		return result.Bytes(), nil
	case cause != nil:
		return nil, cause
	case err != nil:
		return nil, failure(CodeFailed, "the script failed (%v): %s", err, cmp.Or(lastLine(printed.String()), "it printed nothing"))
	}
	return nil, failure(CodeFailed, "the script exited before it returned a result")
}

// instructions checks a request against the folder as it is now, and returns
// the line that tells the supervisor what to run.
func (f *Folder) instructions(ctx context.Context, request Request) ([]byte, error) {
	found, err := f.discover(ctx)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(failure(CodeFailed, "nothing was run: %v", err)))
	}
	s, ok := found.Find(request.Name)
	if !ok || s.Digest() != request.Digest {
		return nil, failure(CodeChanged, "nothing was run: the script %s, or a file that it imports, has changed since this run was requested, "+
			"and the approval was for the earlier text. Call run_experiment again", request.Name)
	}
	var params map[string]any
	if err := compute.Decode(request.Params, &params); err != nil {
		return nil, err
	}
	if problems := s.Validate(params).Errors; len(problems) > 0 {
		return nil, failure("INVALID_PARAMS", "%s", compute.Problems(problems))
	}
	floats := []string{} // JSON writes 100.0 as 100
	for _, p := range s.Parameters {
		if p.Type == "float" {
			floats = append(floats, p.Name)
		}
	}
	line, err := json.Marshal(map[string]any{"folder": f.dir, "file": s.File, "name": s.Name, "files": s.Files, "params": request.Params, "floats": floats})
	return append(line, '\n'), err
}

// supervise runs the supervisor to its end, and stops it when the command's context ends.
func supervise(cmd *exec.Cmd, instructions []byte) error {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	release, err := startContained(cmd, stdin)
	if err != nil {
		return err
	}
	defer release()
	_, _ = stdin.Write(instructions) // if it has ended already, Wait says why
	return cmd.Wait()
}

// A limitedWriter stops a run that writes too much, and discards the excess.
type limitedWriter struct {
	to       io.Writer
	left     int
	stop     context.CancelCauseFunc
	exceeded error
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	kept := min(len(p), w.left)
	w.left -= kept
	if kept < len(p) {
		w.stop(w.exceeded)
	}
	_, err := w.to.Write(p[:kept])
	return len(p), err
}
