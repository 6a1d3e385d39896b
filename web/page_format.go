package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

var templateFuncs = template.FuncMap{
	"asset": assetURL, "icon": icon, "clip": clip, "label": label, "grouped": grouped, "count": count, "json": jsonText,
	"join": strings.Join, "listText": listText, "rowOf": rowOf, "titleOf": titleOf, "toneOf": toneOf, "letter": letter, "halves": halves, "sentence": sentence,
	"symbol": symbol, "offBy": offBy, "reading": reading, "markdown": markdown, "withCode": withCode, "ket": ket,
	"next":    func(i int) int { return i + 1 },
	"digits":  func(n int, x float64) string { return strconv.FormatFloat(x, 'g', n, 64) },
	"time":    func(t time.Time) string { return t.Format(time.RFC3339) },
	"percent": func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
	"first":   func(n int, items []string) []string { return firstOf(items, n) },
	"drawing": func(c lab.Chart) template.HTML { return template.HTML(c.HTML) },
	"pair":    func(name, value any) map[string]any { return map[string]any{"Name": name, "Value": value} },
}

// icon draws one of the symbols in templates/icons.html.
func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#icon-` + template.HTMLEscapeString(name) + `"/></svg>`)
}

func firstOf[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// clip shortens text to about limit bytes.
func clip(limit int, text string) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// words are the parts of names that people spell otherwise.
var words = map[string]string{
	"t1": "T1", "t2": "T2", "cz": "CZ", "drag": "DRAG", "snr": "SNR", "q": "Q", "freq": "frequency", "pi": "π",
	"clifford": "Clifford", "rabi": "Rabi", "ramsey": "Ramsey", "zz": "ZZ", "rb": "RB", "num": "number of", "qasm": "OpenQASM", "id": "ID",
}

// label turns a name such as qubit_freq into "Qubit frequency".
func label(name string) string {
	parts := strings.Split(name, "_")
	for i, part := range parts {
		if word, ok := words[part]; ok {
			parts[i] = word
		}
	}
	return sentence(phrases.Replace(strings.Join(parts, " ")))
}

var phrases = strings.NewReplacer("T2 star", "T2*", "π half", "π/2", "tune up", "tune-up")

// sentence gives text a capital, unless it begins with a symbol such as π.
func sentence(text string) string {
	if text == "" || text[0] >= utf8.RuneSelf {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func titleOf(e lab.Entry) string { return label(e.Title()) }

// toneOf is the class that colours a status.
func toneOf(status string) string {
	switch status {
	case "success":
		return "good"
	case "failed":
		return "bad"
	case "interrupted", awaitingApproval:
		return "warn"
	case "running":
		return "active"
	}
	return "idle"
}

// grouped writes 1234567 as 1,234,567.
func grouped(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func letter(index int) string { return string(rune('A' + index)) }

// symbol is a unit as it is printed: records spell theirs in ASCII.
func symbol(unit string) string {
	if unit == "us" {
		return "µs"
	}
	return unit
}

func reading(e experiments.Estimate) string {
	e.Unit = symbol(e.Unit)
	return e.String()
}

// halves splits "52.31 ± 0.74 µs" into the value and the rest.
func halves(e experiments.Estimate) [2]string {
	value, rest, _ := strings.Cut(reading(e), " ")
	return [2]string{value, rest}
}

func jsonText(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the templates do that
	if encoder.Encode(value) != nil {
		return ""
	}
	return strings.TrimSpace(text.String())
}

// plain writes a JSON value as a person would type it.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// listText writes a list as its field takes it, with quotes where an item needs them.
func listText(items []string) string {
	texts := slices.Clone(items)
	for i, item := range items {
		if strings.ContainsAny(item, ",\"[\r\n") {
			texts[i] = jsonText(item)
		}
	}
	return strings.Join(texts, ", ")
}

// rangeText writes a sweep's axis that is one even range as start:stop:points.
func rangeText(value json.RawMessage) (text string, ok bool) {
	var axis []struct{ Start, Stop, Points json.RawMessage }
	if json.Unmarshal(value, &axis) != nil || len(axis) != 1 || axis[0].Points == nil {
		return "", false
	}
	return plain(axis[0].Start) + ":" + plain(axis[0].Stop) + ":" + plain(axis[0].Points), true
}

// shortSetting matches, in JSON, a name or a number, or a list of them.
var shortSetting = regexp.MustCompile(`^\[?"?[\w.+-]+"?(,"?[\w.+-]+"?)*\]?$`)

// noiseText writes noise rules in their short form, unless one has no such form.
func noiseText(value json.RawMessage) (text string, ok bool) {
	var rules []map[string]json.RawMessage
	if json.Unmarshal(value, &rules) != nil || len(rules) == 0 {
		return "", false
	}
	bare := strings.NewReplacer("[", "", "]", "", `"`, "")
	texts := make([]string, len(rules))
	for i, rule := range rules {
		if rule["channel"] == nil {
			return "", false
		}
		texts[i] = plain(rule["channel"])
		for _, name := range slices.Sorted(maps.Keys(rule)) {
			if !shortSetting.Match(rule[name]) {
				return "", false
			}
			if name != "channel" {
				texts[i] += " " + name + "=" + bare.Replace(string(rule[name]))
			}
		}
	}
	return strings.Join(texts, "; "), true
}

// brief is plain, but for a list: a short one loses its brackets, and a long one all but its ends.
func brief(value json.RawMessage) string {
	if text, ok := rangeText(value); ok {
		return text
	}
	if text, ok := noiseText(value); ok {
		return text
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return plain(value)
	}
	if len(items) > 6 {
		return fmt.Sprintf("%s, %.12s to %.12s", count(len(items), "value"), plain(items[0]), plain(items[len(items)-1]))
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = plain(item)
	}
	return strings.Join(texts, ", ")
}

// factsOf lists an object's members, with those of inner objects as outer.inner.
// A sweep's arguments go by their own names.
func factsOf(object json.RawMessage) []lab.Fact {
	const maxShown = 60
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return nil
	}
	var facts []lab.Fact
	for _, name := range firstOf(slices.Sorted(maps.Keys(members)), maxShown) {
		switch value := members[name]; {
		case value[0] == '{':
			for _, inner := range factsOf(value) {
				facts = append(facts, lab.Fact{Name: clip(80, strings.TrimPrefix(name+"."+inner.Name, "arguments.")), Value: inner.Value})
			}
		case string(value) != "[]":
			facts = append(facts, lab.Fact{Name: clip(80, name), Value: clip(240, brief(value))})
		}
	}
	return firstOf(facts, maxShown)
}
