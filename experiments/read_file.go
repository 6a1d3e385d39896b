package experiments

import (
	"errors"

	"github.com/qlab/qlab/experiments/internal/sheet"
	"github.com/qlab/qlab/qasm"
)

// DataText turns the content of a data file into the text that [Data] holds. NumPy's
// .npy and .npz become CSV, and dataset picks among the arrays of an .npz. Text may
// be in UTF-8, UTF-16 or Latin-1. Other formats are refused by name.
func DataText(content []byte, dataset string) (string, error) {
	if sheet.IsBinary(content) {
		return sheet.Convert(content, dataset, 2*MaxPoints)
	}
	text, err := qasm.Decode(content)
	if err != nil {
		return "", errors.New("the file is not text, nor any format that qlab reads; save it as CSV, NumPy's .npz or Touchstone")
	}
	return text, nil
}
