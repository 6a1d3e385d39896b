package memory

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

func measure() capacity { return measureIn(os.DirFS("/")) }

// A controller is where one version of cgroups keeps its figures.
type controller struct {
	mount, usage string
	// limits are the files that bound a group. Past memory.high it is throttled almost to a stop.
	limits []string
	// cachePrefix begins the names of the figures that include child groups.
	cachePrefix string
}

var (
	cgroup1 = controller{"sys/fs/cgroup/memory", "memory.usage_in_bytes", []string{"memory.limit_in_bytes"}, "total_"}
	cgroup2 = controller{"sys/fs/cgroup", "memory.current", []string{"memory.max", "memory.high"}, ""}
)

func measureIn(root fs.FS) capacity {
	tightest := unbounded
	if info := figures(root, "proc/meminfo"); info["MemAvailable:"] > 0 {
		tightest = capacity{info["MemAvailable:"] << 10, info["MemTotal:"] << 10, machine}
	}
	for line := range strings.Lines(text(root, "proc/self/cgroup")) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		names, group, _ := strings.Cut(line, ":")
		if names == "" {
			tightest = cgroup2.tighten(root, group, tightest)
		} else if slices.Contains(strings.Split(names, ","), "memory") {
			tightest = cgroup1.tighten(root, group, tightest)
		}
	}
	return tightest
}

// tighten applies the limits of a group and of all above it. In a container
// only the topmost may be visible, and is then the container's own.
func (c controller) tighten(root fs.FS, group string, tightest capacity) capacity {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(c.mount, group)
		if limit := c.limit(root, dir); limit < unbounded.total {
			used, _ := strconv.ParseInt(text(root, dir+"/"+c.usage), 10, 64)
			// Cached files count as used, but the kernel drops them when memory is needed.
			stat := figures(root, dir+"/memory.stat")
			used -= stat[c.cachePrefix+"inactive_file"] + stat[c.cachePrefix+"active_file"]
			if free := limit - max(used, 0); free < tightest.free {
				tightest = capacity{free, min(limit, tightest.total), "this process's cgroup"}
			}
		}
		if group == "/" {
			return tightest
		}
	}
}

func (c controller) limit(root fs.FS, dir string) int64 {
	lowest := unbounded.total
	for _, name := range c.limits {
		if limit, err := strconv.ParseInt(text(root, dir+"/"+name), 10, 64); err == nil {
			lowest = min(lowest, limit)
		}
	}
	return lowest
}

// text is empty for a file that cannot be read.
func text(root fs.FS, name string) string {
	raw, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(raw))
}

// figures reads lines that begin with a name and a number.
func figures(root fs.FS, name string) map[string]int64 {
	all := map[string]int64{}
	for line := range strings.Lines(text(root, name)) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			all[fields[0]], _ = strconv.ParseInt(fields[1], 10, 64)
		}
	}
	return all
}
