package main

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab/cluster"
)

func (a *app) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "worker --nats URL", Short: "Compute for a qlab serve on another machine", Args: cobra.NoArgs,
		Long: "Compute the tasks that qlab serve --nats puts in a NATS JetStream queue. A worker has no\n" +
			"database, and may be started or stopped at any time.\n\n" +
			"With --experiments it computes nothing, and runs that folder's approved scripts instead.",
		Example: "  qlab worker --nats nats://lab.example.org:4222",
	}
	nats := addNATSFlags(cmd, "take tasks from the NATS server at this `URL`")
	threads := cmd.Flags().Int("threads", 0, "how many threads to compute on (default: one for each core)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		config := cluster.WorkerConfig{Config: nats(), MaxMemory: a.config.MaxMemory}
		if config.URL == "" {
			return usagef("a worker needs --nats URL, the same as its qlab serve has")
		} else if *threads < 0 || *threads > 4096 {
			return usagef("--threads must be from 1 to 4096")
		}
		if scripts := a.scriptConfig(); scripts.Dir != "" {
			a.notef("qlab worker is running the approved scripts of %s. Press Ctrl-C to stop.\n", scripts.Dir)
			return cluster.RunScripts(cmd.Context(), config.Config, scripts)
		}
		config.LedgerDir = sharedLedgerDir()
		if config.LedgerDir == "" {
			if config.LedgerDir, err = os.MkdirTemp("", "qlab-memory-"); err != nil {
				return err
			}
			defer os.RemoveAll(config.LedgerDir)
		}
		runtime.GOMAXPROCS(*threads)
		limitHeap(config.MaxMemory)
		a.notef("qlab worker is computing on %s. Press Ctrl-C to stop.\n", count(runtime.GOMAXPROCS(0), "thread"))
		return cluster.Work(cmd.Context(), config)
	}
	return cmd
}

// sharedLedgerDir is the same for all of a user's workers, or "" if there is none.
func sharedLedgerDir() string {
	cache, err := os.UserCacheDir()
	if dir := filepath.Join(cache, "qlab", "memory"); err == nil && os.MkdirAll(dir, 0o700) == nil {
		return dir
	}
	return ""
}

// addNATSFlags returns what the flags say once they are parsed.
func addNATSFlags(cmd *cobra.Command, usage string) func() cluster.Config {
	var config cluster.Config
	flags := cmd.Flags()
	flags.StringVar(&config.URL, "nats", "", usage+" (default $QLAB_NATS_URL)")
	flags.StringVar(&config.Credentials, "nats-creds", "", "sign in to NATS with this credentials `file`")
	flags.StringVar(&config.CA, "nats-ca", "", "trust the NATS certificates signed by the authority in this PEM `file`")
	flags.StringVar(&config.Cert, "nats-cert", "", "show NATS the client certificate in this PEM `file`")
	flags.StringVar(&config.Key, "nats-key", "", "the PEM `file` of that certificate's key")
	cmd.MarkFlagsRequiredTogether("nats-cert", "nats-key")
	return func() cluster.Config {
		config.URL = cmp.Or(config.URL, os.Getenv("QLAB_NATS_URL"))
		return config
	}
}

// useWorkers gives the lab a cluster, if config names one.
func (a *app) useWorkers(config cluster.Config) (disconnect func(), err error) {
	switch {
	case config == cluster.Config{}:
		return func() {}, nil
	case config.URL == "":
		return nil, usagef("the other --nats flags need --nats URL")
	case a.remoteURL() != "":
		return nil, usagef("--nats is for the server that has the database: leave out --base-url and QCA_BASE_URL")
	}
	dispatcher, err := cluster.Dial(config)
	if err != nil {
		return nil, err
	}
	a.config.Cluster = dispatcher
	return dispatcher.Close, nil
}
