package kernel

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestBlocksFollowTheCaches(t *testing.T) {
	for listing, want := range map[string]Caches{
		"1 Data 64K 1; 1 Instruction 16K 1; 2 Unified 2048K 1; 3 Unified 32768K ff": {15, 20},
		"1 Data 32K 1; 1 Instruction 48K 1; 2 Unified 1024K 00000000,0000000f":      {14, 18},
		"1 Data 128K 01; 1 Instruction 192K 01; 2 Unified 12288K 0f":                {16, 20},
		"1 Data; 2 Unified": {15, 19},
		"":                  {15, 19},
	} {
		folder := fstest.MapFS{}
		for index, cache := range strings.Split(listing, ";") {
			for i, text := range strings.Fields(cache) {
				name := []string{"level", "type", "size", "shared_cpu_map"}[i]
				folder[fmt.Sprintf("index%d/%s", index, name)] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
		}
		if got := cachesFor(readCaches(folder)); got != want {
			t.Errorf("%q gave %v, want %v", listing, got, want)
		}
	}
}
