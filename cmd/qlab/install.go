package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qlab/qlab/cmd/qlab/internal/install"
)

// An installation is the command line of install or uninstall.
type installation struct {
	machine install.Machine
	client  string
	scope   install.Scope
	dryRun  bool
}

func (a *app) installCommand() *cobra.Command {
	cmd := newInstallCommand("install", "Register qlab with an MCP client", a.install)
	cmd.Long += "\n\nThe entry starts this binary with `mcp`, and with any of the global flags that are given here."
	cmd.Example = "  qlab install claude-code\n  qlab install vscode --scope project --dry-run"
	return cmd
}

func (a *app) uninstallCommand() *cobra.Command {
	return newInstallCommand("uninstall", "Remove qlab from an MCP client's settings; the lab's data stays", a.uninstall)
}

func newInstallCommand(name, short string, run func(*cobra.Command, installation) error) *cobra.Command {
	clients := strings.Join(install.Clients(), ", ")
	cmd := &cobra.Command{Use: name + " CLIENT", Short: short, Long: short + ".\n\nCLIENT is one of " + clients + ".", ValidArgs: install.Clients()}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && !slices.Contains(install.Clients(), args[0]) {
			return usagef("unknown client '%s': choose from %s", args[0], clients)
		} else if len(args) != 1 {
			return usagef("name one client: %s", clients)
		}
		return nil
	}
	scopeName := cmd.Flags().String("scope", "global", "global for all your projects, or project for the one in this directory")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the change, and write nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, ok := map[string]install.Scope{"global": install.Global, "project": install.Project}[*scopeName]
		if !ok {
			return usagef("--scope is global or project, not '%s'", *scopeName)
		}
		machine, err := install.ThisMachine()
		if err != nil {
			return err
		}
		return run(cmd, installation{machine, args[0], scope, *dryRun})
	}
	return cmd
}

func (a *app) install(cmd *cobra.Command, in installation) error {
	command, err := a.serverCommand(cmd)
	if err != nil {
		return err
	}
	change, err := in.machine.Install(in.client, in.scope, command)
	switch {
	case err != nil:
		return err
	case !change.Needed():
		a.printf("qlab is already installed in %s.\n", change.Path)
	default:
		err = a.apply(in, change, "Installed qlab in")
	}
	if err == nil && change.Note != "" {
		a.printf("%s\n", change.Note)
	}
	return err
}

func (a *app) uninstall(_ *cobra.Command, in installation) error {
	changes, err := in.machine.Uninstall(in.client, in.scope)
	if err == nil && len(changes) == 0 {
		a.printf("qlab is not installed for %s in this scope.\n", in.client)
	}
	for _, change := range changes {
		if err := a.apply(in, change, "Removed qlab from"); err != nil {
			return err
		}
	}
	return err
}

func (a *app) apply(in installation, change install.Change, done string) error {
	if in.dryRun {
		a.printf("Would change %s:\n%s", change.Path, change.Diff())
		return nil
	}
	if err := change.Apply(); err != nil {
		return err
	}
	a.printf("%s %s. Restart %s for it to take effect.\n", done, change.Path, in.client)
	return nil
}

// serverCommand is how a client is to start this binary.
func (a *app) serverCommand(cmd *cobra.Command) ([]string, error) {
	binary, err := binaryPath()
	if err != nil {
		return nil, fmt.Errorf("cannot find this binary's path: %w", err)
	}
	command := []string{binary, "mcp"}
	cmd.InheritedFlags().VisitAll(func(flag *pflag.Flag) {
		switch value := flag.Value.String(); {
		case !flag.Changed || value == "":
		case flag.Value.Type() == "bool":
			command = append(command, "--"+flag.Name+"="+value)
		case strings.Contains(flag.Usage, "`directory`"), strings.Contains(flag.Usage, "`file`"),
			flag.Name == "python" && filepath.Base(value) != value:
			// The client starts it from a directory of its own.
			value, err = filepath.Abs(value)
			if err == nil {
				command = append(command, "--"+flag.Name, value)
			}
		default:
			command = append(command, "--"+flag.Name, value)
		}
	})
	return command, err
}

// binaryPath prefers the name by which qlab was started: a package manager's
// link outlives the versioned file that it points to.
func binaryPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil {
		calledInfo, calledErr := os.Stat(called)
		if info, err := os.Stat(binary); err == nil && calledErr == nil && os.SameFile(info, calledInfo) {
			return filepath.Abs(called)
		}
	}
	return binary, nil
}
