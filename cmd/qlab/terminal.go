package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// printf writes for a person on standard output.
func (a *app) printf(format string, args ...any) {
	fmt.Fprint(a.stdout, withoutControls(fmt.Sprintf(format, args...)))
}

// notef writes for a person on standard error.
func (a *app) notef(format string, args ...any) {
	fmt.Fprint(a.stderr, withoutControls(fmt.Sprintf(format, args...)))
}

// withoutControls keeps a user's text from sending commands to the terminal.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// printJSON writes one line for a program, and indents for a person.
func (a *app) printJSON(text []byte) error {
	var indented bytes.Buffer
	if terminalWidth(a.stdout) > 0 && json.Indent(&indented, text, "", "  ") == nil {
		text = indented.Bytes()
	}
	_, err := fmt.Fprintf(a.stdout, "%s\n", text)
	return err
}

// printTable aligns rows of cells, each on one line.
func (a *app) printTable(rows [][]string) {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	oneLine := strings.NewReplacer("\t", " ", "\n", " ")
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, oneLine.Replace(withoutControls(cell)), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // into memory
	for line := range strings.Lines(text.String()) {
		a.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

// terminalWidth is 0 for a file or a pipe.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// bar draws a share of width columns, in eighths of a column.
func bar(share float64, width int) string {
	eighths := int(min(max(share, 0), 1)*float64(8*width) + 0.5)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// A progressBar shows a long run on standard error, if that is a terminal.
type progressBar struct {
	out   io.Writer
	start time.Time

	mu    sync.Mutex
	drawn int
}

func (a *app) newProgressBar() *progressBar {
	if terminalWidth(a.stderr) == 0 {
		return &progressBar{out: io.Discard}
	}
	return &progressBar{out: a.stderr, start: time.Now()}
}

func (p *progressBar) show(done float64) {
	const width = 24
	p.draw(fmt.Sprintf("%3.0f%% |%-*s| %s", 100*done, width, bar(done, width), time.Since(p.start).Round(time.Second)))
}

func (p *progressBar) clear() { p.draw("") }

func (p *progressBar) draw(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if line != "" || p.drawn > 0 {
		fmt.Fprintf(p.out, "\r%-*s\r", p.drawn, line)
	}
	p.drawn = len([]rune(line))
}
