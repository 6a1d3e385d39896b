package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const (
	npyMagic = "\x93NUMPY"
	zipMagic = "PK\x03\x04"
	// hdf5Magic lacks its first byte, which is lost when the file is sent as text.
	hdf5Magic = "HDF\r\n\x1a\n"
)

var errHDF5 = errors.New("this is an HDF5 file, whose layout differs from lab to lab; read the two datasets with h5py, and pass them " +
	`through the Python package: qlab.Lab().call("fit_data", experiment_name=NAME, x=f["X"][:].tolist(), y=f["Y"][:].tolist())`)

// foreignFormats are those that labs have and qlab does not read, by their first bytes.
var foreignFormats = []struct{ magic, name string }{
	{"MATLAB 5.0", "a MATLAB file"}, {"MATLAB 7.3", "a MATLAB file"}, {"PAR1", "a Parquet file"}, {"CDF\x01", "a NetCDF file"},
	{"CDF\x02", "a NetCDF file"}, {"\xd0\xcf\x11\xe0", "an Excel workbook"}, {"SQLite format 3", "an SQLite database"},
	{"\x1f\x8b", "a gzip archive"}, {"\x80\x04\x95", "a Python pickle"}, {"\x80\x05\x95", "a Python pickle"},
	{"\x89PNG", "an image"}, {"\xff\xd8\xff", "an image"}, {"%PDF-", "a PDF document"},
}

func unreadable(format string) error {
	return fmt.Errorf("this is %s, which qlab does not read; save the data as CSV or as NumPy's .npz", format)
}

// foreignFormat returns an error that names such a format, or nil.
func foreignFormat(content string) error {
	if strings.Contains(content[:min(len(content), 12)], hdf5Magic) {
		return errHDF5
	}
	for _, format := range foreignFormats {
		if strings.HasPrefix(content, format.magic) {
			return unreadable(format.name)
		}
	}
	return nil
}

func head(content []byte) string { return string(content[:min(len(content), 32)]) }

// IsBinary reports whether a file is in a binary format that [Convert] reads or can name.
func IsBinary(content []byte) bool {
	return bytes.HasPrefix(content, []byte(npyMagic)) || bytes.HasPrefix(content, []byte(zipMagic)) || foreignFormat(head(content)) != nil
}

// Convert writes NumPy's .npy or .npz as CSV. dataset picks among the arrays of an .npz.
func Convert(content []byte, dataset string, maxRows int) (string, error) {
	if err := foreignFormat(head(content)); err != nil {
		return "", err
	}
	if bytes.HasPrefix(content, []byte(zipMagic)) {
		return fromNPZ(content, dataset, maxRows)
	}
	r := bytes.NewReader(content)
	a, err := readHeader(r)
	if err != nil {
		return "", err
	}
	if err := a.checkSize(maxRows, 0); err != nil {
		return "", err
	}
	columns, err := a.read(r)
	return asCSV(columns), err
}
