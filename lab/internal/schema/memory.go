package schema

// What Parse and Decode hold for each of JSON's marks, in bytes. An object is a map,
// which is large even for one field.
const (
	bytesPerObject = 700
	bytesPerList   = 96
	bytesPerItem   = 80
)

// Memory estimates the bytes that reading a call's arguments takes beyond their
// text. It counts JSON inside a string too, since Decode reads that.
func Memory(text []byte) (bytes int64) {
	var quoted, escaped, atStart, isText bool
	for _, b := range text {
		switch {
		case escaped:
			escaped = false
		case b == '\\':
			escaped = true
		case b == '"':
			quoted = !quoted
			atStart, isText = quoted, false
		case b == ' ' || isText:
		case atStart && b != '{' && b != '[':
			isText = true
		default:
			atStart = false
			switch b {
			case '{':
				bytes += bytesPerObject
			case '[':
				bytes += bytesPerList
			case ',':
				bytes += bytesPerItem
			}
		}
	}
	return bytes
}
