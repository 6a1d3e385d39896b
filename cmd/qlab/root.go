package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/sim"
)

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "qlab",
		Short: "A quantum experiment lab for people and their agents",
		Long: "qlab runs OpenQASM circuits, rehearses qubit calibration on a simulated device and\n" +
			"teaches quantum computing. It keeps a record of everything.",
		Version: lab.Version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addGlobalFlags(root)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Circuits",
		a.runCommand(),
		a.validateCommand(),
		a.sweepCommand(),
		a.optimizeCommand(),
		a.equivalenceCommand(),
	)
	group("Calibration",
		a.experimentCommand(),
		a.tuneUpCommand(),
		a.fitCommand(),
		a.deviceCommand(),
		a.challengeCommand(),
	)
	group("Learning",
		a.learnCommand(),
	)
	group("Records",
		a.historyCommand(),
		a.showCommand(),
		a.exportCommand(),
		a.importCommand(),
	)
	group("Upkeep",
		a.backupCommand(),
		a.pruneCommand(),
		a.doctorCommand(),
	)
	group("The instrument and people",
		a.measureCommand(),
		a.approveCommand(),
		a.rejectCommand(),
		a.tokenCommand(),
		a.auditCommand(),
	)
	group("Servers and agents",
		a.serveCommand(),
		a.mcpCommand(),
		a.workerCommand(),
		a.callCommand(),
		a.installCommand(),
		a.uninstallCommand(),
	)
	root.AddCommand(a.versionCommand())
	root.InitDefaultCompletionCmd()
	return root
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version, the platform and the vector kernel in use", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			kernel, err := sim.Kernel()
			if err == nil {
				a.printf("qlab %s (%s/%s, %s, %s kernel)\n", lab.Version(), runtime.GOOS, runtime.GOARCH, runtime.Version(), kernel)
			}
			return err
		},
	}
}
