package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "call TOOL [JSON | -]", Short: "Call any tool and print its JSON reply", Args: cobra.RangeArgs(1, 2),
		Long: "Call any tool and print its JSON reply. The arguments are one JSON object, or - to read it\n" +
			"from standard input. A refusal is printed too, and makes the exit status 1.\n\nTools:" + toolList(),
		Example: `  qlab call qca_backend_status` + "\n" + `  qlab call history_list '{"kind": "circuit", "limit": 5}'`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			for _, tool := range lab.Tools() {
				if len(args) == 0 {
					names = append(names, cobra.CompletionWithDesc(tool.Name, tool.Title))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	in := &invocation{json: true}
	cmd.Flags().StringVar(&in.plot, "plot", "", "ask for a plot, and save it in this PNG `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		text := "{}"
		in.tool = args[0]
		if len(args) == 2 {
			text = args[1]
		}
		if text == "-" {
			if text, err = a.readInput(cmd.Context()); err != nil {
				return err
			}
		}
		encoded := []byte(text)
		// Anything but an object goes as it is, for the tool to refuse.
		if given := map[string]json.RawMessage{}; in.plot != "" && json.Unmarshal(encoded, &given) == nil && given != nil {
			given["plot"] = json.RawMessage("true")
			if encoded, err = json.Marshal(given); err != nil {
				return err
			}
		}
		_, err = a.send(cmd.Context(), in, encoded)
		return err
	}
	return cmd
}

func toolList() (text string) {
	group := ""
	for _, tool := range lab.Tools() {
		if tool.Group != group {
			group, text = tool.Group, text+"\n "
		}
		text += " " + tool.Name
	}
	return text
}
