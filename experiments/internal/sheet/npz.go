package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const maxArrays = 1000

// A member is an array of an .npz that has not been read yet.
type member struct {
	array
	file *zip.File
}

// isTable reports whether it holds several columns by itself.
func (m member) isTable() bool { return m.structured || len(m.shape) > 1 }

// nameParts cuts a name such as ["D1", 0], which Qibocal writes as JSON.
func nameParts(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune(`"'[](), `, c) })
}

// fromNPZ reads one table, or the plain arrays as the columns of one.
func fromNPZ(content []byte, dataset string, maxRows int) (string, error) {
	all, err := listMembers(content)
	if err != nil {
		return "", err
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(m member) bool { return !m.isChosen(dataset) })
	if len(chosen) == 0 {
		return "", fmt.Errorf("the file has no array of data that dataset %.40q names; it has %s", dataset, names(all))
	}
	byState := areStates(chosen)
	unlike := func(m member) bool { return m.isTable() || !slices.Equal(m.shape, chosen[0].shape) }
	if len(chosen) > 1 && !byState && slices.ContainsFunc(chosen, unlike) {
		return "", fmt.Errorf("the file's arrays are not the columns of one table; choose among %s with dataset, "+
			"which may list several", names(chosen))
	}
	var columns []series
	cells := 0
	for state, m := range chosen {
		if err := m.checkSize(maxRows, cells); err != nil {
			return "", err
		}
		cells += m.cells()
		own, err := m.columns()
		if err != nil {
			return "", err
		}
		if byState {
			columns = stack(columns, own, float64(state))
		} else {
			columns = append(columns, own...)
		}
	}
	return asCSV(columns), nil
}

func listMembers(content []byte) (members []member, err error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, errDamaged
	}
	if len(archive.File) > maxArrays {
		return nil, fmt.Errorf("%d arrays exceeds the limit of %d; save one sweep", len(archive.File), maxArrays)
	}
	for _, file := range archive.File {
		name, isArray := strings.CutSuffix(file.Name, ".npy")
		if strings.HasPrefix(file.Name, "xl/") || file.Name == "content.xml" {
			return nil, unreadable("a spreadsheet's workbook")
		}
		if !isArray {
			continue
		}
		r, err := file.Open()
		if err != nil {
			return nil, errDamaged
		}
		a, err := readHeader(r)
		if err := errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
		a.name = strings.Join(nameParts(name), " ")
		members = append(members, member{a, file})
	}
	if members == nil {
		return nil, unreadable("a ZIP archive without NumPy arrays")
	}
	return members, nil
}

// isChosen leaves out single values and texts, which are settings, unless they are named.
func (m member) isChosen(dataset string) bool {
	if dataset == "" {
		return len(m.shape) > 0 && (m.structured || m.fields[0].kind != 'U' && m.fields[0].kind != 'S')
	}
	for wanted := range strings.SplitSeq(dataset, ",") {
		wanted = strings.ToLower(strings.Join(nameParts(wanted), " "))
		if strings.HasPrefix(strings.ToLower(m.name)+" ", wanted+" ") {
			return true
		}
	}
	return false
}

// areStates recognises the shots of one qubit, as "D1 0" and then "D1 1".
func areStates(members []member) bool {
	qubit, _ := strings.CutSuffix(members[0].name, "0")
	for state, m := range members {
		if !m.structured || len(m.shape) != 1 || m.name != fmt.Sprint(qubit, state) || !slices.Equal(m.fields, members[0].fields) {
			return false
		}
	}
	return len(members) > 1 && strings.HasSuffix(qubit, " ")
}

// stack appends the rows of one prepared state, with a column that names it.
func stack(columns, rows []series, state float64) []series {
	rows = append(rows, series{heading: "state", values: slices.Repeat([]float64{state}, len(rows[0].values))})
	for i := range columns {
		rows[i].values = append(columns[i].values, rows[i].values...)
	}
	return rows
}

func (m member) columns() ([]series, error) {
	r, err := m.file.Open()
	if err != nil {
		return nil, errDamaged
	}
	defer r.Close()
	if _, err := readHeader(r); err != nil {
		return nil, err
	}
	columns, err := m.read(r)
	if err != nil {
		return nil, err
	}
	// The checksum is compared only at the end of the member.
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return nil, errDamaged
	}
	return columns, nil
}

func names(members []member) string {
	var list []string
	for _, m := range members[:min(len(members), 12)] {
		list = append(list, fmt.Sprintf("%.40q %v", m.name, m.shape))
	}
	return strings.Join(list, ", ")
}
