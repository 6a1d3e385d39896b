package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

// An argumentFlag sets a tool's argument only when it is given, so that the
// defaults stay the tool's own.
type argumentFlag struct {
	kind string
	set  func(text string) error
}

func (f argumentFlag) Set(text string) error { return f.set(text) }
func (f argumentFlag) Type() string          { return f.kind }
func (argumentFlag) String() string          { return "" }

// A sizeFlag is a number of bytes. It keeps its text, which install passes on.
type sizeFlag struct {
	bytes *int64
	text  string
}

func (f *sizeFlag) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || int64(bytes) <= 0 {
		return errors.New("it must be a size such as 8GiB or 500MB")
	}
	*f.bytes, f.text = int64(bytes), text
	return nil
}

func (*sizeFlag) Type() string     { return "size" }
func (f *sizeFlag) String() string { return f.text }

// option adds a flag for the argument of the same name. Its kind is "string",
// "int" or "bool".
func (in *invocation) option(cmd *cobra.Command, name, kind, usage string) {
	argument := strings.ReplaceAll(name, "-", "_")
	flag := cmd.Flags().VarPF(argumentFlag{kind, func(text string) (err error) {
		in.arguments[argument] = text
		switch kind {
		case "int":
			if in.arguments[argument], err = strconv.ParseInt(text, 10, 64); err != nil {
				return errors.New("it must be a whole number")
			}
		case "bool":
			if in.arguments[argument], err = strconv.ParseBool(text); err != nil {
				return errors.New("it must be true or false")
			}
		}
		return nil
	}}, name, "", usage)
	if kind == "bool" {
		flag.NoOptDefVal, flag.DefValue = "true", "false"
	}
}

// list adds a flag that adds to a list of strings each time it is given.
func (in *invocation) list(cmd *cobra.Command, name, argument, usage string) {
	cmd.Flags().Var(argumentFlag{"string", func(text string) error {
		items, _ := in.arguments[argument].([]string)
		in.arguments[argument] = append(items, text)
		return nil
	}}, name, usage)
}

// addInputFlag adds --input NAME=VALUE, for a program's input declarations.
func (in *invocation) addInputFlag(cmd *cobra.Command) {
	inputs := arguments{}
	cmd.Flags().Var(argumentFlag{"string", func(text string) error {
		in.arguments["inputs"] = inputs
		return assign(inputs, text)
	}}, "input", "give one of the program's inputs as `NAME=VALUE`; may be repeated")
}

// assign reads NAME=VALUE. The value is JSON if it can be, and otherwise text.
func assign(into arguments, text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return usagef("'%s' is not of the form NAME=VALUE", text)
	}
	into[name] = value
	if json.Valid([]byte(value)) {
		into[name] = json.RawMessage(value)
	}
	return nil
}

// addFilterFlags adds the flags that choose records.
func addFilterFlags(cmd *cobra.Command, f *lab.Filter) {
	flags := cmd.Flags()
	flags.StringVar(&f.Kind, "kind", "", "only one of "+strings.Join(lab.Kinds(), ", "))
	flags.StringVar(&f.Type, "type", "", "only this type, such as qasm or an experiment's name")
	flags.StringVar(&f.Target, "target", "", "only this qubit, backend or learner")
	flags.StringVar(&f.Status, "status", "", "only awaiting_approval, queued, running, success, failed, cancelled or interrupted")
	flags.StringVar(&f.Tag, "tag", "", "only records with this tag")
	flags.StringVar(&f.Text, "text", "", "only records with all these `words` in their notes, tags, summary or source")
	flags.StringVar(&f.Since, "since", "", "only from this `time`: 2026-03-01, 2026-03-01T14:30:00Z, or an age such as 24h or 7d")
	flags.StringVar(&f.Until, "until", "", "only up to this `time`")
	flags.StringVar(&f.ParentID, "parent", "", "only the steps and replays of the record with this `id`")
}
