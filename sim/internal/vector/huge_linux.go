package vector

import "golang.org/x/sys/unix"

// askForHugePages is only advice: without them a run is slower and still right.
func askForHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }
