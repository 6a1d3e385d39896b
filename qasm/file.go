package qasm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/qlab/qlab/qasm/internal/compile"
	"github.com/qlab/qlab/qasm/internal/syntax"
)

const maxIncludes = 1000

var errTooLong = fmt.Errorf("the program exceeds the limit of 16 MiB (%d bytes)", maxSourceBytes)

// Decode turns a saved file's bytes into text with "\n" at the ends of its
// lines. It reads UTF-8, UTF-16 and UTF-32, with or without a byte-order mark,
// and takes other text for Windows-1252.
func Decode(raw []byte) (string, error) {
	if from := encodingOf(raw); from != nil {
		var err error
		raw, err = from.NewDecoder().Bytes(raw)
		if err != nil {
			return "", fmt.Errorf("the file is not readable text: %w", err)
		}
	}
	if bytes.IndexByte(raw, 0) >= 0 {
		return "", errors.New("the file is binary, not text: save the program as OpenQASM in UTF-8")
	}
	text := strings.TrimSuffix(strings.TrimLeft(string(raw), "\ufeff"), "\x1a") // DOS ends a file with Ctrl-Z
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	}
	return text, nil
}

// encodingOf returns nil for UTF-8. With no mark it relies on a text's first
// character being ASCII.
func encodingOf(raw []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(raw, []byte(prefix)) }
	switch wide := len(raw) >= 4 && len(raw)%2 == 0; {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), wide && raw[1] == 0 && raw[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case wide && raw[0] == 0 && raw[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case !utf8.Valid(raw) && !starts("\ufeff"):
		return charmap.Windows1252
	}
	return nil
}

// ReadFile reads a program and the local files that it includes, each found
// beside the file that names it, into one source that needs no files. Comments
// in it let diagnostics name the file and the line that a fault came from.
func ReadFile(path string) (string, error) {
	var j includer
	if err := j.add(path, ""); err != nil {
		return "", err
	}
	return j.text.String(), nil
}

type includer struct {
	text strings.Builder
	// open has the files that are being read, the outermost first.
	open     []fs.FileInfo
	includes int
}

// add appends a file, which diagnostics will call by name.
func (j *includer) add(path, name string) error {
	text, info, err := readText(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(j.open, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return fmt.Errorf("%s includes itself", path)
	}
	j.open = append(j.open, info)
	source, done := &syntax.Source{Text: text}, 0
	for _, include := range syntax.Includes(text) {
		if compile.IsStandard(include.Path) {
			continue
		}
		j.text.WriteString(text[done:include.Start])
		if err := j.include(path, name, include.Path); err != nil {
			at := source.Position(include.Span)
			return fmt.Errorf("%s:%d:%d: cannot include %q: %w", path, at.Line, at.Column, syntax.Clip(include.Path), err)
		}
		done = int(include.End)
		rest := source.Position(syntax.Span{Start: include.End})
		j.text.WriteString("\n" + syntax.Mark(name, rest.Line) + "\n" + strings.Repeat(" ", rest.Column-1))
	}
	j.open = j.open[:len(j.open)-1]
	j.text.WriteString(text[done:])
	if j.text.Len() > maxSourceBytes {
		return errTooLong
	}
	return nil
}

func (j *includer) include(fromPath, fromName, written string) error {
	j.includes++
	if j.includes > maxIncludes || len(j.open) > syntax.MaxNesting {
		return fmt.Errorf("the program exceeds the limit of %d includes, or %d inside one another", maxIncludes, syntax.MaxNesting)
	}
	path := filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	name := path
	if !filepath.IsAbs(path) {
		path, name = filepath.Join(filepath.Dir(fromPath), path), filepath.Join(filepath.Dir(fromName), path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	name = filepath.ToSlash(name)
	j.text.WriteString("\n" + syntax.Mark(name, 1) + "\n")
	return j.add(path, name)
}

func readText(path string) (string, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	const maxFileBytes = 4*maxSourceBytes + 4 // as UTF-32
	raw, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", nil, err
	}
	if len(raw) > maxFileBytes {
		return "", nil, fmt.Errorf("%s: %w", path, errTooLong)
	}
	text, err := Decode(raw)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, info, nil
}
