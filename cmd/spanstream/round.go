package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"spanstream/adapt/child"
	"spanstream/adapt/round"
	"spanstream/config"
)

const roundCommand = "round"

// newRoundCommand is the process in which serve trains. It is no part of the interface.
func newRoundCommand() *cobra.Command {
	return &cobra.Command{
		Use:    roundCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return child.Serve(cmd.Context(), &round.Trainer{Method: round.Shipped}, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func newChildTrainer(settings config.Adapt) (*child.Trainer, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding this program, which rounds run in: %w", err)
	}
	return &child.Trainer{Path: path, Args: []string{roundCommand}, LowPriority: settings.LowPriority}, nil
}
