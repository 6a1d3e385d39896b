package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// addNoiseFlag adds --noise, which takes a rule's short form, JSON, or a JSON file.
func (in *invocation) addNoiseFlag(cmd *cobra.Command) {
	cmd.Flags().Var(argumentFlag{"string", func(text string) error {
		rules, err := readNoise(text)
		earlier, _ := in.arguments["noise"].([]any)
		in.arguments["noise"] = append(earlier, rules...)
		return err
	}}, "noise", "a noise `rule` such as 'depolarizing p=0.01 gates=cx,cz', or a JSON file of rules; may be repeated")
}

func readNoise(text string) ([]any, error) {
	source := "the rule"
	if info, err := os.Stat(text); err == nil && !info.IsDir() || strings.HasSuffix(strings.ToLower(text), ".json") {
		content, err := os.ReadFile(text)
		if err != nil {
			return nil, err
		}
		source, text = text, strings.TrimPrefix(string(content), "\ufeff")
	} else if !strings.ContainsAny(text, "{[") {
		return []any{text}, nil
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("%s is not JSON in UTF-8: %w", source, err)
	}
	if object, ok := value.(map[string]any); ok && len(object) == 1 && object["noise"] != nil {
		value = object["noise"]
	}
	if rules, ok := value.([]any); ok {
		return rules, nil
	}
	return []any{value}, nil
}
