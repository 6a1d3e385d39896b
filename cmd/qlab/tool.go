package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/cmd/qlab/internal/atomicfile"
	"github.com/qlab/qlab/lab"
)

// arguments are a tool's, by name.
type arguments = map[string]any

// An invocation is a call of a tool, with the flags that commands share.
type invocation struct {
	tool      string
	arguments arguments
	// json prints the tool's reply as it is, and plot names a file for its picture.
	json bool
	plot string
	// explain, unless nil, may word a refusal better. It reports whether it did.
	explain func(*lab.Error) bool
}

func newInvocation(cmd *cobra.Command, tool string) *invocation {
	in := &invocation{tool: tool, arguments: arguments{}}
	cmd.Flags().BoolVar(&in.json, "json", false, "print the tool's reply")
	return in
}

func (in *invocation) addPlotFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.plot, "plot", "", "save a picture of the result in this PNG `file`")
}

func (in *invocation) addLabelFlags(cmd *cobra.Command) {
	in.option(cmd, "notes", "string", "free `text` to keep with the record")
	in.list(cmd, "tag", "tags", "a `label` to find the record by; may be repeated")
}

// addRunFlags adds the flags of every command that runs something.
func (in *invocation) addRunFlags(cmd *cobra.Command) {
	in.option(cmd, "seed", "int", "make the run repeatable")
	in.addLabelFlags(cmd)
	in.addPlotFlag(cmd)
	in.option(cmd, "background", "bool", "only queue the run, for qlab serve or qlab mcp to take")
}

// invoke calls the tool, and prints its reply as JSON or through show. With
// --json it prints a refusal too. The reply is nil if there is an error.
func invoke[R any](ctx context.Context, a *app, in *invocation, show func(*R)) (*R, error) {
	if in.plot != "" {
		in.arguments["plot"] = true
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // or a source could grow past the limit
	if err := encoder.Encode(in.arguments); err != nil {
		return nil, err
	}
	text, err := a.send(ctx, in, encoded.Bytes())
	if text == nil {
		return nil, err
	}
	reply := new(R)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(reply); err != nil {
		return nil, err
	}
	if !in.json {
		show(reply)
	}
	return reply, err
}

// invokeRun is invoke for a tool that leaves a record: the command fails when
// the record has.
func invokeRun[R any](ctx context.Context, a *app, in *invocation, show func(*R)) error {
	var receipt lab.Receipt
	text, err := invoke(ctx, a, in, func(*json.RawMessage) {})
	if text == nil {
		return err
	}
	reply := new(R)
	if err := errors.Join(json.Unmarshal(*text, &receipt), json.Unmarshal(*text, reply)); err != nil {
		return err
	}
	if !in.json {
		if receipt.Status != "queued" && receipt.Status != awaitingApproval {
			show(reply)
		}
		a.printReceipt(receipt)
	}
	if err == nil && receipt.Status == "failed" {
		return errReported
	}
	return err
}

func (a *app) printReceipt(r lab.Receipt) {
	switch {
	case r.Status == awaitingApproval:
		a.printf("Nothing has run yet. An operator approves it on the dashboard, or with: qlab approve %s\n", r.ExperimentID)
	case r.Status == "queued":
		a.printf("%s\nFollow it with: qlab show %s\n", cmp.Or(r.Note, "queued for the qlab serve or qlab mcp that is running"), r.ExperimentID)
	case r.ExperimentID != "":
		a.printf("%s\n", strings.TrimSpace("record "+r.ExperimentID+"  "+r.URL))
	}
}

// send may return a reply and an error, when only its picture could not be saved.
func (a *app) send(ctx context.Context, in *invocation, encoded []byte) (json.RawMessage, error) {
	var reply lab.Reply
	err := a.withCaller(ctx, func(caller lab.Caller) (err error) {
		bar := a.newProgressBar()
		defer bar.clear()
		reply, err = caller.Call(ctx, lab.Request{Tool: in.tool, Arguments: encoded, Client: clientName(), Progress: bar.show})
		return err
	})
	refusal, refused := errors.AsType[*lab.Error](err)
	switch {
	case refused && in.json:
		return nil, errors.Join(a.printJSON(refusal.JSON()), errReported)
	case refused && in.explain != nil && in.explain(refusal):
		return nil, errReported
	case err != nil:
		return nil, err
	case in.json:
		err = a.printJSON(reply.JSON)
	}
	if err == nil && in.plot != "" {
		err = a.savePlot(in.plot, reply.PNG)
	}
	return reply.JSON, err
}

func clientName() string { return "qlab-cli/" + lab.Version() }

func (a *app) savePlot(path string, png []byte) error {
	if png == nil {
		a.notef("There is nothing to plot, so %s was not written.\n", path)
		return nil
	}
	return atomicfile.Write(path, 0o666, func(w io.Writer) error {
		_, err := w.Write(png)
		return err
	})
}
