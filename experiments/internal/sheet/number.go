package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Number is a cell's value, NaN if it has none, and the unit written after it.
type Number struct {
	Value float64
	Unit  string
}

var (
	numberPattern = regexp.MustCompile(`^([+-]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d*)?|\d{1,3}(?:,\d{3})+(?:\.\d*)?|\d{1,3}(?:\.\d{3})+(?:,\d*)?|\d+[.,]?\d*|[.,]\d+))([eEdD][+-]?\d+)? ?([^\d\s.,+-]\S*)?$`)
	// oneGroup reads equally well as a decimal and as thousands.
	oneGroup    = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	typography  = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ")
	missingCell = []string{"", "-", "--", "—", "?", "na", "n/a", "#n/a", "nan", "-nan", "null", "none"}
)

// A spelling is a number taken apart, before its marks are understood.
type spelling struct{ digits, exponent, unit string }

func (t *Table) spell(cell string) (spelling, bool) {
	if isPlain(cell) { // most cells, and far quicker than the pattern
		return spelling{digits: cell}, true
	}
	parts := numberPattern.FindStringSubmatch(typography.Replace(cell))
	if parts == nil || parts[3] != "" && !t.options.IsUnit(parts[3]) {
		return spelling{}, false
	}
	s := spelling{digits: parts[1], unit: parts[3]}
	if parts[2] != "" {
		s.exponent = "e" + parts[2][1:]
	}
	return s, true
}

func isPlain(cell string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(cell, "-"), ".")
	return whole != "" && strings.Trim(whole, "0123456789") == "" && strings.Trim(fraction, "0123456789") == ""
}

func (t *Table) isNumber(cell string) bool {
	_, ok := t.spell(cell)
	return ok
}

func isMissing(cell string) bool { return slices.Contains(missingCell, strings.ToLower(cell)) }

func startsLikeNumber(cell string) bool {
	cell = strings.TrimLeft(cell, "+-−.,")
	return cell != "" && '0' <= cell[0] && cell[0] <= '9'
}

// decimalMark is the mark that the spelling shows to be decimal, and empty where
// it has none or could be read both ways.
func (s spelling) decimalMark() string {
	last := strings.LastIndexAny(s.digits, ".,")
	switch {
	case last < 0 || s.ambiguous():
		return ""
	case strings.Count(s.digits, s.digits[last:last+1]) > 1:
		return otherMark(s.digits[last : last+1])
	}
	return s.digits[last : last+1]
}

func (s spelling) ambiguous() bool {
	return s.exponent == "" && len(s.digits) <= len("+123,456") && oneGroup.MatchString(s.digits)
}

func otherMark(mark string) string { return map[string]string{".": ",", ",": "."}[mark] }

func (s spelling) value(decimal string) (float64, error) {
	return strconv.ParseFloat(strings.Map(func(c rune) rune {
		switch {
		case string(c) == decimal:
			return '.'
		case strings.ContainsRune(".,'’ ", c):
			return -1
		}
		return c
	}, s.digits)+s.exponent, 64)
}

// marks lists the decimal marks that some columns show beyond doubt.
func (t *Table) marks(columns ...Column) string {
	seen := ""
	for _, c := range columns {
		for _, r := range t.rows {
			s, _ := t.spell(r.cell(c))
			if mark := s.decimalMark(); !strings.Contains(seen, mark) {
				seen += mark
			}
		}
	}
	return seen
}

// decimalOf is the mark by which to read a column's cells such as 1,234, or
// empty if nothing settles it.
func (t *Table) decimalOf(c Column) string {
	if own := t.marks(c); t.options.Decimal != "" || len(own) == 1 {
		return (t.options.Decimal + own)[:1]
	} else if own != "" {
		return ""
	}
	written, whole, padded := "", false, false
	for _, r := range t.rows {
		if s, ok := t.spell(r.cell(c)); s.ambiguous() {
			written, padded = string(s.digits[len(s.digits)-4]), padded || strings.HasSuffix(s.digits, "0")
		} else if ok {
			whole = true
		}
	}
	// Thousands show as small numbers without a mark. A point is taken as decimal
	// unless that would make a writer of both 0 and 7.500.
	switch others := t.allMarks(); {
	case others == written || others == "" && written == "." && (!whole || !padded):
		return written
	case len(others) == 1 && whole:
		return others
	}
	return ""
}

// Numbers reads a column, with a number for each row.
func (t *Table) Numbers(c Column) ([]Number, error) {
	numbers, decimal := make([]Number, len(t.rows)), t.decimalOf(c)
	for i, r := range t.rows {
		cell := r.cell(c)
		if isMissing(cell) {
			numbers[i].Value = math.NaN()
			continue
		}
		s, ok := t.spell(cell)
		mark := s.decimalMark()
		if s.ambiguous() {
			mark = decimal
			if mark == "" {
				return nil, fmt.Errorf("line %d, %v: %q is ambiguous, since its mark may be decimal or may separate thousands; "+
					"set decimal to \",\" or \".\"", r.line, c, cell)
			}
		}
		value, err := s.value(mark)
		if !ok || err != nil {
			return nil, fmt.Errorf("line %d, %v: %.40q is not a number; fix it, or start the line with # to leave it out", r.line, c, cell)
		}
		numbers[i] = Number{value, s.unit}
	}
	return numbers, nil
}
