package kernel

import (
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"strconv"
	"strings"
)

// cacheBytes returns the first core's share of the first two levels of data cache.
func cacheBytes() (first, second int) {
	return readCaches(os.DirFS("/sys/devices/system/cpu/cpu0/cache"))
}

func readCaches(folder fs.FS) (first, second int) {
	for index := 0; ; index++ {
		read := func(name string) string {
			text, _ := fs.ReadFile(folder, fmt.Sprintf("index%d/%s", index, name))
			return strings.TrimSpace(string(text))
		}
		level := read("level")
		if level != "1" && level != "2" {
			return first, second
		}
		if read("type") == "Instruction" {
			continue
		}
		kib, _ := strconv.Atoi(strings.TrimSuffix(read("size"), "K"))
		cores := 0
		for word := range strings.SplitSeq(read("shared_cpu_map"), ",") {
			members, _ := strconv.ParseUint(word, 16, 32)
			cores += bits.OnesCount64(members)
		}
		if level == "1" {
			first = kib << 10 / max(cores, 1)
		} else {
			second = kib << 10 / max(cores, 1)
		}
	}
}
