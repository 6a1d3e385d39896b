//go:build unix

package script

import (
	"io"
	"os/exec"
	"syscall"
)

// startContained starts the supervisor, which ends the script's processes when
// stdin closes. Its own session keeps a terminal's Ctrl-C from ending it first.
func startContained(cmd *exec.Cmd, stdin io.Closer) (release func(), err error) {
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setsid: true}, stdin.Close
	return func() {}, cmd.Start()
}
