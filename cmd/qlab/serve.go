package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
	"github.com/qlab/qlab/lab/mcpserver"
	"github.com/qlab/qlab/web"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the dashboard, the HTTP API and MCP at /mcp", Args: cobra.NoArgs}
	var config web.Config
	flags := cmd.Flags()
	flags.StringVar(&config.Addr, "addr", "127.0.0.1:8000", "the `host:port` to listen on; beyond loopback it needs a token")
	flags.StringVar(&config.Token, "token", "", "require this `token` of everyone (default $QLAB_TOKEN)")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&config.TLSKey, "tls-key", "", "the PEM `file` of the certificate's key")
	flags.StringSliceVar(&config.Hosts, "allow-host", nil, "a further `name` by which the server is reached; may be repeated")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	groups := addToolsFlag(cmd)
	nats := addNATSFlags(cmd, "hand background runs, sweeps and wide circuits to workers through the NATS server at this `URL`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		config.Token = cmp.Or(config.Token, os.Getenv("QLAB_TOKEN"))
		config.Ready = func(url string) { a.notef("qlab is serving at %s (MCP at /mcp). Press Ctrl-C to stop.\n", url) }
		a.config.RunsQueue = true
		disconnect, err := a.useWorkers(nats())
		if err != nil {
			return err
		}
		defer disconnect()
		return a.withCaller(ctx, func(caller lab.Caller) error {
			server, err := mcpserver.New(caller, *groups...)
			if err != nil {
				return usageError{err}
			}
			var endStreams func()
			config.MCP, endStreams = server.Handler()
			defer context.AfterFunc(ctx, endStreams)()
			return web.Serve(ctx, caller, config)
		})
	}
	return cmd
}
