package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/qlab/qlab/lab"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Create, list or revoke people's tokens",
		Long: "Create, list or revoke people's tokens. Once the lab has had one, qlab serve asks everyone for a token.",
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --role ROLE", Short: "Print a new token for a person or an agent", Args: cobra.ExactArgs(1),
		Example: "  qlab token create ada --role operator",
	}
	role := cmd.Flags().String("role", "", "viewer (reads), member (also runs) or operator (also approves)")
	_ = cmd.MarkFlagRequired("role") // fails only for a flag that does not exist
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			secret, err := l.CreateToken(cmd.Context(), args[0], lab.Role(*role))
			if err != nil {
				return err
			} else if *asJSON {
				return a.printValue(map[string]string{"name": args[0], "role": *role, "token": secret})
			}
			a.printf("%s\n", secret)
			a.notef("That is the token of %s (%s). The lab keeps only its hash, so it cannot be shown again.\n", args[0], *role)
			return nil
		})
	}
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLab(cmd.Context(), func(l *lab.Lab) error {
			tokens, err := l.Tokens(cmd.Context())
			switch {
			case err != nil:
				return err
			case *asJSON:
				return a.printValue(map[string]any{"tokens": tokens})
			case len(tokens) == 0:
				a.printf("There are no named tokens: qlab token create makes one.\n")
				return nil
			}
			rows := [][]string{{"name", "role", "created", "state"}}
			for _, t := range tokens {
				state := "in use"
				if t.Revoked != nil {
					state = "revoked " + t.Revoked.Local().Format(time.DateTime)
				}
				rows = append(rows, []string{t.Name, string(t.Role), t.Created.Local().Format(time.DateTime), state})
			}
			a.printTable(rows)
			return nil
		})
	}
	return cmd
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "End a token and its sessions at once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLab(cmd.Context(), func(l *lab.Lab) error {
				err := l.RevokeToken(cmd.Context(), args[0])
				if err == nil {
					a.printf("The token of %s is revoked.\n", args[0])
				}
				return err
			})
		},
	}
}
