package memory

import (
	"testing"
	"testing/fstest"
)

func TestTightestLimitCounts(t *testing.T) {
	const cgroup, v2, v1 = "this process's cgroup", "sys/fs/cgroup/", "sys/fs/cgroup/memory/"
	for name, test := range map[string]struct {
		files map[string]string
		want  capacity
	}{
		"no limit": {map[string]string{"proc/self/cgroup": "0::/a\n", v2 + "a/memory.max": "max\n"}, capacity{4096, 8192, machine}},
		"version 2, less its cache": {map[string]string{
			"proc/self/cgroup": "0::/a\n", v2 + "a/memory.max": "2000\n", v2 + "a/memory.current": "900\n",
			v2 + "a/memory.stat": "anon 600\ninactive_file 200\nactive_file 100\n",
		}, capacity{1400, 2000, cgroup}},
		"memory.high": {map[string]string{
			"proc/self/cgroup": "0::/a\n", v2 + "a/memory.max": "max\n", v2 + "a/memory.high": "1500\n", v2 + "a/memory.current": "500\n",
		}, capacity{1000, 1500, cgroup}},
		"a tighter parent": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", v2 + "a/b/memory.max": "2000", v2 + "a/memory.max": "3000", v2 + "a/memory.current": "2500",
		}, capacity{500, 2000, cgroup}},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/abc\n0::/\n", v1 + "memory.limit_in_bytes": "1000",
			v1 + "memory.usage_in_bytes": "700", v1 + "memory.stat": "inactive_file 1\ntotal_inactive_file 300\n",
		}, capacity{600, 1000, cgroup}},
		"version 1, unlimited": {
			map[string]string{"proc/self/cgroup": "4:memory:/\n", v1 + "memory.limit_in_bytes": "9223372036854771712"}, capacity{4096, 8192, machine},
		},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:   8 kB\nMemFree:  1 kB\nMemAvailable:   4 kB\n")}}
		for path, text := range test.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := measureIn(root); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
