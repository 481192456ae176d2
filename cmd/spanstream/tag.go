package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"spanstream/pipeline"
)

func newTagCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tag [FILE]",
		Short: "Tag a post a line, without Kafka",
		Long: "Read a post a line, JSON or plain text, from FILE or standard input, and print the events\n" +
			"that serve would write, in order. A bad line is named on standard error, the rest are\n" +
			"served, and the exit code is 1.",
		Example: "  echo 'Landed in Lisbon' | spanstream tag\n  spanstream tag --domain biomedical abstracts.txt.gz",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return tagFile(cmd, strings.Join(args, ""), openModels)
		},
	}
	addSettingFlags(cmd, "domain", "model", "device", "precision")
	return cmd
}

func tagFile(cmd *cobra.Command, path string, open modelOpener) error {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	cfg, err := loadSettings(cmd)
	if err != nil {
		return err
	}
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.close()
	models, closeModels, err := open(ctx, cfg, stderr)
	if err != nil {
		return err
	}
	defer closeSoon(closeModels)
	text, err := in.text(ctx)
	if err != nil {
		return err
	}

	out, total, bad := bufio.NewWriter(cmd.OutOrStdout()), 0, 0
	err = pipeline.TagLines(ctx, cfg, models, newLogger(cfg.Log, stderr), in.name(), text, func(lines []pipeline.Line) error {
		for _, line := range lines {
			if total++; line.Fault != nil {
				bad++
				_, _ = fmt.Fprintf(stderr, "%s:%d: %s: %s\n", in.path, line.Number, line.Fault.Reason, line.Fault.Detail)
			} else {
				_, _ = fmt.Fprintln(out, printableJSON(line.Event)) // Flush reports a failure
			}
		}
		return out.Flush()
	})
	if err == nil && bad > 0 {
		err = fmt.Errorf("%d of %d lines could not be tagged", bad, total)
	}
	return err
}
