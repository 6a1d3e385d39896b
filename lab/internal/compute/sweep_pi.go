package compute

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var multipleOfPi = regexp.MustCompile(`^([-+]?)(?:(\d*\.?\d+)\*?)?(?:pi|π)(?:/(\d*\.?\d+))?$`)

// evaluatePi turns text such as "pi" or "-3*pi/4" into its number, and returns any other value as it is.
func evaluatePi(value any) any {
	text, _ := value.(string)
	parts := multipleOfPi.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if parts == nil {
		return value
	}
	factor, _ := strconv.ParseFloat(parts[1]+cmp.Or(parts[2], "1"), 64) // the pattern has checked both
	divisor, _ := strconv.ParseFloat(cmp.Or(parts[3], "1"), 64)
	number, err := json.Marshal(factor * math.Pi / divisor)
	if err != nil {
		return value
	}
	return json.Number(number)
}
