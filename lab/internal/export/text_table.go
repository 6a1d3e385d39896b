package export

import "io"

// TextCSV writes rows of text, none of which a spreadsheet will take for a formula.
func TextCSV(w io.Writer, rows [][]string) error {
	out := newCSVWriter(w)
	for _, row := range rows {
		for _, cell := range row {
			out.text([]byte(cell))
		}
		if err := out.endRow(); err != nil {
			return err
		}
	}
	return out.Flush()
}
