package tutor

import (
	"regexp"
	"strings"
)

// A block is one line of prose, or a whole fenced block of code.
type block struct {
	place  place
	text   string // the line, or what stands between the fences
	fenced bool
	// A fence opens with a label and perhaps a note: ```wrong relative_phase
	fence, label, note string
}

var (
	fenceOpening = regexp.MustCompile("^\\s*(`{3,}|~{3,})\\s*([^\\s`]*)\\s*([^`]*)$")
	// Editors leave these in text without showing them.
	invisible = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u200b", "")
)

func splitBlocks(file, text string) ([]block, error) {
	lines := strings.Split(invisible.Replace(text), "\n")
	var blocks []block
	for i := 0; i < len(lines); i++ {
		at := place{file, i + 1}
		opening := fenceOpening.FindStringSubmatch(lines[i])
		if opening == nil {
			blocks = append(blocks, block{place: at, text: strings.TrimRight(lines[i], " \t")})
			continue
		}
		b := block{place: at, fenced: true, fence: opening[1], label: strings.ToLower(opening[2]), note: strings.TrimSpace(opening[3])}
		first := i + 1
		for i = first; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), b.fence); i++ {
		}
		if i == len(lines) || strings.Trim(lines[i], "`~ \t") != "" {
			return nil, at.errorf("this block is never closed; end it with a line of %s", b.fence)
		}
		b.text = strings.Join(lines[first:i], "\n")
		blocks = append(blocks, b)
	}
	return blocks, nil
}

// markdown writes the block as it was read.
func (b block) markdown() string {
	if !b.fenced {
		return b.text + "\n"
	}
	return b.fence + b.label + "\n" + b.text + "\n" + b.fence + "\n"
}

// field returns the rest of a line of prose that starts with "name:".
func (b block) field(name string) (string, bool) {
	key, value, found := strings.Cut(b.text, ":")
	return strings.TrimSpace(value), found && !b.fenced && strings.EqualFold(strings.TrimSpace(key), name)
}

func (b block) blank() bool { return !b.fenced && b.text == "" }
