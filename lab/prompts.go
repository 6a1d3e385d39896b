package lab

import (
	"cmp"
	"fmt"
	"strings"
)

// A Prompt starts a conversation in which an agent uses the lab's tools.
type Prompt struct {
	Name, Title, Description string
	// Groups are the groups of tools that the conversation needs.
	Groups []string
	// Arguments are all optional.
	Arguments []PromptArgument
	// Text is the user's first message.
	Text func(arguments map[string]string) string
}

// A PromptArgument is something that a user may fill in.
type PromptArgument struct{ Name, Description string }

// Prompts returns the conversations that a client can offer.
func Prompts() []Prompt {
	return []Prompt{{
		Name: "tutor", Title: "Learn quantum computing", Groups: []string{"tutor"},
		Description: "Take the course with a tutor, from where you left off.",
		Arguments: []PromptArgument{
			{"learner", "Your name, which your progress is kept under."},
			{"lesson_id", "A lesson to start with, such as 2-3. By default, your next."},
		},
		Text: tutoringText,
	}, {
		Name: "calibrate", Title: "Calibrate a qubit", Groups: []string{"qca", "calibration"},
		Description: "Calibrate a qubit of the simulated device, one experiment at a time.",
		Arguments:   []PromptArgument{{"qubit", "The qubit, such as Q1. By default, Q0."}},
		Text:        calibrationText,
	}}
}

func tutoringText(arguments map[string]string) string {
	lesson := "my next lesson"
	if id := strings.TrimSpace(arguments["lesson_id"]); id != "" {
		lesson = fmt.Sprintf("lesson %q", id)
	}
	return fmt.Sprintf(`Be my tutor for qlab's quantum computing course. Pass the learner name %q to every tool that takes one.

1. Call get_progress and tell me in a sentence where I stand. Then call get_lesson for %s.
2. Teach the lesson a little at a time, in your own words, and go through its worked example with me. Ask me to predict a result before you show it; explain_circuit gives the state after every gate.
3. Give me one unsolved exercise at a time, with its starter, and wait for my answer. Do not solve it for me unless I ask.
4. Send my answer to check_exercise. If I gave only some lines, put them in the starter, and do not fix them. Its verdict is exact, so trust it over your own arithmetic.
5. When I fail, show me the expected state beside mine and ask what differs, before you pass on the hint. explain_circuit with the attempt's experiment_id follows my circuit on the input that failed.
6. When I pass, say briefly why it works, and go on.

In every ket, qubit 0 is the rightmost digit. If a reply has a url, offer it to me.`,
		cmp.Or(strings.TrimSpace(arguments["learner"]), defaultLearner), lesson)
}

func calibrationText(arguments map[string]string) string {
	return fmt.Sprintf(`Help me calibrate the qubit %q of qlab's simulated device. No hardware is driven.

1. Call get_calibration, and tell me which values are missing or stale.
2. Work in this order, since each experiment relies on those before it: resonator_spectroscopy, qubit_spectroscopy, rabi_oscillation, ramsey_measurement, t1_measurement.
3. For each, say what it measures and what the curve should look like. Read its parameters with qca_get_schema, and run it with qca_run_dry_run, with plot set.
4. Look at the fit before the numbers. If its quality is bad, tell me the reason and run it again with suggested_params. Never apply a bad fit.
5. Report a good result with its uncertainty and unit, beside the stored value. Once I agree, pass its experiment_id to set_calibration.
6. End with a table of what changed and the record behind each value, and tell me which version restores the old calibration.

If I would rather not go step by step, tune_up does it all in one call. If a reply has a url, offer it to me.`,
		cmp.Or(strings.TrimSpace(arguments["qubit"]), "Q0"))
}
