package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "learn", Short: "Take the quantum computing course", Args: cobra.NoArgs,
		Long: "Take the quantum computing course. By itself, this shows your progress and what to do next.",
		Example: "  qlab learn lesson              read your next lesson\n" +
			"  qlab learn start               write the next exercise to a file, such as 1-1-a.qasm\n" +
			"  qlab learn check 1-1-a.qasm    check your answer",
	}
	cmd.PersistentFlags().String("learner", "", "the `name` that progress is kept under (default $QLAB_LEARNER, else \"default\")")
	cmd.AddCommand(a.lessonCommand(), a.startCommand(), a.checkCommand(), a.explainCommand())
	in := newInvocation(cmd, "get_progress")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in.arguments["learner"] = learnerOf(cmd)
		_, err := invoke(cmd.Context(), a, in, a.printProgress)
		return err
	}
	return cmd
}

func learnerOf(cmd *cobra.Command) string {
	return cmp.Or(cmd.Flag("learner").Value.String(), os.Getenv("QLAB_LEARNER"))
}

func (a *app) printProgress(p *lab.Progress) {
	var rows [][]string
	for i, lesson := range p.Lessons {
		unit := lesson.Unit
		if i > 0 && p.Lessons[i-1].Unit == unit {
			unit = ""
		}
		marks := strings.Repeat("●", lesson.Solved) + strings.Repeat("○", lesson.Total-lesson.Solved)
		rows = append(rows, []string{unit, lesson.LessonID, lesson.Title, marks})
	}
	a.printTable(rows)
	a.printf("\nLearner %s has solved %d of %d. %s\n", p.Learner, p.Solved, p.Total, p.Next)
	if p.NextLessonID != "" {
		a.printf("Read the lesson with: qlab learn lesson %s\n", p.NextLessonID)
	}
}

func (a *app) lessonCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "lesson [LESSON]", Short: "Read a lesson, by default your next", Args: cobra.MaximumNArgs(1)}
	in := newInvocation(cmd, "get_lesson")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.arguments["lesson_id"], in.arguments["learner"] = strings.Join(args, ""), learnerOf(cmd)
		_, err := invoke(cmd.Context(), a, in, a.printLesson)
		return err
	}
	return cmd
}

func (a *app) printLesson(lesson *lab.Lesson) {
	a.printf("%s\n", plainText("# "+lesson.LessonID+": "+lesson.Title+"\n\n"+lesson.Text, a.textWidth()))
	var rows [][]string
	for _, e := range lesson.Exercises {
		mark := "○"
		if e.Solved {
			mark = "●"
		}
		rows = append(rows, []string{mark, e.ExerciseID, e.Title})
	}
	a.printTable(rows)
	e, ok := firstUnsolved(lesson)
	if ok {
		a.printf("\nBegin with: qlab learn start %s\n", e.ExerciseID)
	}
}

// textWidth keeps lines of prose short enough to read.
func (a *app) textWidth() int { return min(cmp.Or(terminalWidth(a.stdout), 100), 100) - 1 }

func firstUnsolved(lesson *lab.Lesson) (lab.Exercise, bool) {
	i := slices.IndexFunc(lesson.Exercises, func(e lab.Exercise) bool { return !e.Solved })
	if i >= 0 {
		return lesson.Exercises[i], true
	}
	return lab.Exercise{}, false
}

func (a *app) startCommand() *cobra.Command {
	return &cobra.Command{
		Use: "start [EXERCISE]", Short: "Show an exercise and write its starter to a file", Args: cobra.MaximumNArgs(1),
		Long: "Show an exercise, by default your next, and write its starter to EXERCISE.qasm in this directory.\n" +
			"A file that is already there is left as it is.",
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := a.findExercise(cmd.Context(), strings.Join(args, ""), learnerOf(cmd))
			if err != nil {
				return err
			}
			task := "## " + e.ExerciseID + ": " + e.Title + "\n\n" + e.Prompt
			a.printf("%s\n", plainText(task, a.textWidth()))
			name, advice := filepath.Base(e.ExerciseID)+".qasm", "Write your answer in %s."
			if err := writeNew(name, commented(plainText(task, 96))+"\n"+e.Starter); errors.Is(err, fs.ErrExist) {
				advice = "Your file %s is already there."
			} else if err != nil {
				return err
			}
			a.printf(advice+" Check it with: qlab learn check %[1]s\n", name)
			return nil
		},
	}
}

// findExercise takes an exercise's id, or a lesson's for its first unsolved one.
func (a *app) findExercise(ctx context.Context, id, learner string) (lab.Exercise, error) {
	var lesson lab.Lesson
	err := a.withCaller(ctx, func(caller lab.Caller) error {
		return lab.Ask(ctx, caller, "get_lesson", arguments{"lesson_id": id, "learner": learner}, &lesson)
	})
	i := slices.IndexFunc(lesson.Exercises, func(e lab.Exercise) bool { return strings.EqualFold(e.ExerciseID, id) })
	if i >= 0 {
		return lesson.Exercises[i], nil
	}
	e, ok := firstUnsolved(&lesson)
	if err == nil && !ok {
		err = fmt.Errorf("nothing is left to solve in lesson %s: name an exercise to do it again", lesson.LessonID)
	}
	return e, err
}

func commented(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(strings.TrimSpace("// "+line) + "\n")
	}
	return lines.String()
}

// writeNew never replaces a file, which may hold a learner's work.
func writeNew(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
