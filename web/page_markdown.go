package web

import (
	"fmt"
	"html"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/qlab/qlab/web/internal/draw"
)

// Goldmark leaves out raw HTML and dangerous links, so a teacher's lessons are as safe as ours.
var lessonMarkdown = goldmark.New(goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))))

func markdown(text string) (template.HTML, error) {
	var out strings.Builder
	err := lessonMarkdown.Convert([]byte(text), &out)
	return template.HTML(blochBlock.ReplaceAllStringFunc(out.String(), drawBlochBlock)), err
}

// blochLabel marks a block whose lines are such as "|+⟩: (1, 0, 0)".
const blochLabel = "bloch"

var blochBlock = regexp.MustCompile(`<pre><code class="language-` + blochLabel + `">([^<]*)</code></pre>`)

// drawBlochBlock puts a sphere in the place of each line.
func drawBlochBlock(block string) string {
	var figures strings.Builder
	for line := range strings.Lines(blochBlock.FindStringSubmatch(block)[1]) {
		name, point, _ := strings.Cut(html.UnescapeString(line), ":")
		var v [3]float64
		_, err := fmt.Sscanf(strings.NewReplacer("−", "-", " ", "").Replace(point), "(%g,%g,%g)", &v[0], &v[1], &v[2])
		if err != nil {
			return block
		}
		fmt.Fprintf(&figures, "<figure>%s<figcaption><b>%s</b></figcaption></figure>", draw.Bloch(v), ket(name))
	}
	return `<div class="spheres">` + figures.String() + "</div>"
}

var exponent = regexp.MustCompile(`\^\(([^()]*)\)`)

// ket raises the exponents in a state that is written as plain text.
func ket(text string) template.HTML {
	return template.HTML(exponent.ReplaceAllString(template.HTMLEscapeString(clip(400, text)), "<sup>$1</sup>"))
}

// withCode marks up the `code` in a text that is otherwise plain, and may quote a learner.
func withCode(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i := 1; i+1 < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}
