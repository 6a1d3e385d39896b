package schema

import "bytes"

// What Parse and Decode hold for each of JSON's marks, in bytes. An object is a map,
// which is large even for one field.
const (
	bytesPerObject = 700
	bytesPerList   = 96
	bytesPerItem   = 80
)

// Memory estimates the bytes that reading a call's arguments takes beyond their
// text. It counts JSON inside a string too, since Decode reads that.
func Memory(text []byte) (size int64) {
	var quoted, escaped, atStart, isText bool
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case escaped:
			escaped = false
		case b == '\\':
			escaped = true
		case b == '"':
			quoted = !quoted
			atStart, isText = quoted, false
		case isText:
			i += max(lengthToQuote(text[i:])-1, 0)
		case b == ' ':
		case atStart && b != '{' && b != '[':
			isText = true
		default:
			atStart = false
			switch b {
			case '{':
				size += bytesPerObject
			case '[':
				size += bytesPerList
			case ',':
				size += bytesPerItem
			}
		}
	}
	return size
}

// lengthToQuote counts the bytes before the next quote and the backslashes in front of it.
func lengthToQuote(text []byte) int {
	before, _, _ := bytes.Cut(text, []byte(`"`))
	return len(bytes.TrimRight(before, `\`))
}
