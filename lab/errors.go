package lab

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/memory"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/store"
	"github.com/qlab/qlab/qasm"
)

// An Error is a refusal, in the form that every transport sends.
type Error struct {
	// Message says what is wrong and how to fix it.
	Message     string            `json:"error"`
	Code        string            `json:"code"`
	Diagnostics []qasm.Diagnostic `json:"diagnostics,omitempty"`
	// ExperimentID names the record of the refused call, if it left one.
	ExperimentID string `json:"experiment_id,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// JSON is the refusal as a transport sends it.
func (e *Error) JSON() []byte { return mustEncode(e) }

const (
	codeInvalidArgument   = "INVALID_ARGUMENT"
	codeInvalidCircuit    = "INVALID_CIRCUIT"
	codeInvalidGate       = "INVALID_GATE"
	codeQubitOutOfRange   = "QUBIT_OUT_OF_RANGE"
	codeMissingNumQubits  = "MISSING_NUM_QUBITS"
	codeUnknownTool       = "UNKNOWN_TOOL"
	codeUnknownExperiment = "UNKNOWN_EXPERIMENT"
	codeUnknownLesson     = "UNKNOWN_LESSON"
	codeUnknownExercise   = "UNKNOWN_EXERCISE"
	codeNotFound          = "NOT_FOUND"
	codeConflict          = "CONFLICT"
	codeBudgetExceeded    = "BUDGET_EXCEEDED"
	codeTooLarge          = "REQUEST_TOO_LARGE"
	codeCancelled         = "CANCELLED"
	codeInterrupted       = "INTERRUPTED"
	codeStorage           = "STORAGE_ERROR"
	codeOutOfMemory       = memory.Code
	codeTimeLimit         = "TIME_LIMIT"
	codeInternal          = "INTERNAL_ERROR"
)

// httpStatuses holds the codes that are not a plain 400.
var httpStatuses = map[string]int{
	codeUnknownTool:       http.StatusNotFound,
	codeUnknownExperiment: http.StatusNotFound,
	codeUnknownLesson:     http.StatusNotFound,
	codeUnknownExercise:   http.StatusNotFound,
	codeNotFound:          http.StatusNotFound,
	codeConflict:          http.StatusConflict,
	codeBudgetExceeded:    http.StatusConflict,
	codeCancelled:         http.StatusConflict,
	codeTooLarge:          http.StatusRequestEntityTooLarge,
	"SIMULATION_ERROR":    http.StatusUnprocessableEntity,
	codeTimeLimit:         http.StatusUnprocessableEntity,
	codeOutOfMemory:       http.StatusUnprocessableEntity,
	"WORKER_ERROR":        http.StatusBadGateway,
	codeInterrupted:       http.StatusServiceUnavailable,
	codeStorage:           http.StatusInternalServerError,
	codeInternal:          http.StatusInternalServerError,
	// These come from the guards of a server, and from a client of one.
	"UNAUTHORIZED":       http.StatusUnauthorized,
	"FORBIDDEN":          http.StatusForbidden,
	"METHOD_NOT_ALLOWED": http.StatusMethodNotAllowed,
	"UNSUPPORTED":        http.StatusNotImplemented,
	"REMOTE_ERROR":       http.StatusBadGateway,
}

// HTTPStatus is the status that fits the error's code.
func (e *Error) HTTPStatus() int {
	if status, ok := httpStatuses[e.Code]; ok {
		return status
	}
	return http.StatusBadRequest
}

func refuse(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// TooLarge is the refusal of a request past [MaxRequestSize].
func TooLarge() *Error {
	return refuse(codeTooLarge, "the request exceeds the limit of %d MiB: send a smaller one; loops and gate definitions shorten a program",
		MaxRequestSize>>20)
}

// AsError gives any error a code.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*compute.Refusal](err); ok {
		return &Error{Message: e.Message, Code: e.Code, Diagnostics: fewDiagnostics(e.Diagnostics)}
	}
	if e, ok := errors.AsType[*schema.Error](err); ok {
		return &Error{Message: e.Message, Code: e.Code}
	}
	if e, ok := errors.AsType[*memory.Shortage](err); ok {
		return &Error{Message: e.Error(), Code: codeOutOfMemory}
	}
	_, fault := errors.AsType[*store.Fault](err)
	switch {
	case errors.Is(err, errShutdown):
		return refuse(codeInterrupted, "the lab shut down before this finished")
	case errors.Is(err, errPreempted):
		return refuse(codeInterrupted, "%v", err)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded), errors.Is(err, store.ErrTaken):
		return refuse(codeCancelled, "cancelled before it finished")
	case errors.Is(err, store.ErrNotFound):
		return refuse(codeNotFound, "%v", err)
	case fault:
		return refuse(codeStorage, "%v", err)
	}
	return refuse(codeInternal, "%v", err)
}

// recoverInto, when deferred, turns a panic into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
		*err = refuse(codeInternal, "internal error: %v; this is a fault in qlab, not in the request", cause)
	}
}
