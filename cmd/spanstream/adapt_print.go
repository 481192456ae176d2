package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"spanstream/adapt"
	"spanstream/adapt/store"
	"spanstream/wire"
)

// table aligns rows of cells. Its writer must be one that can't fail, or whose failure doesn't matter.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

func (t table) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(printable(cell), "-")
	}
	_, _ = fmt.Fprintln(t, strings.Join(cells, "\t"))
}

// field is a row that is left out if it has no value.
func (t table) field(name, value string) {
	if value != "" {
		t.row(name, value)
	}
}

func (t table) end() { _ = t.Flush() }

func showTime(t wire.Time) string { return time.UnixMilli(int64(t)).UTC().Format(time.DateTime) }

func showMMD(r adapt.Report) string {
	if r.MMD.Before == nil || r.MMD.After == nil {
		return ""
	}
	return fmt.Sprintf("%.4f -> %.4f", *r.MMD.Before, *r.MMD.After)
}

func showF1(f *adapt.F1) string {
	if f == nil {
		return ""
	}
	return fmt.Sprintf("%.2f -> %.2f (base %.2f, on %d entities)", f.Parent, f.Candidate, f.Base, f.Entities)
}

func printReport(out io.Writer, r adapt.Report) {
	t := newTable(out)
	defer t.end()
	t.field("outcome", string(r.Outcome))
	t.field("reason", r.Reason)
	t.field("version", r.Version)
	t.field("parent", r.Parent)
	t.field("mmd", showMMD(r))
	t.field("dev F1", showF1(r.DevF1))
	t.field("held-out F1", showF1(r.HeldOutF1))
	if rate := r.EntityRate; rate != nil {
		t.field("entities", fmt.Sprintf("%.2f -> %.2f in 100 words", rate.Before, rate.After))
		t.field("text", fmt.Sprintf("%d sampled posts, %d corrections", r.Samples, r.Corrections))
		t.field("took", (time.Duration(r.FinishedAt-r.StartedAt) * time.Millisecond).Round(time.Second).String())
	}
	for _, note := range r.Notes {
		t.field("note", note)
	}
}

func printOverview(out io.Writer, overview adapt.Overview) {
	for i, s := range overview.Domains {
		if i > 0 {
			_, _ = fmt.Fprintln(out)
		}
		t := newTable(out)
		t.field("domain", s.Domain)
		t.field("serving", s.Model+" "+s.Version)
		if s.Current != s.Version {
			t.field("to load", s.Current)
		}
		t.field("base", s.Base)
		if s.Held != "" {
			t.field("held", s.Held+", until spanstream adapt promote")
		}
		if s.Upgrade != "" {
			t.field("upgrade", s.Upgrade+", after spanstream adapt rebase")
		}
		switch {
		case s.Drift == nil:
			t.field("drift", "not measured yet")
		case s.Drift.Drifted():
			t.field("drift", fmt.Sprintf("yes: MMD %.4f, threshold %.4f", s.Drift.MMD, s.Drift.Threshold))
		default:
			t.field("drift", fmt.Sprintf("no: MMD %.4f, threshold %.4f", s.Drift.MMD, s.Drift.Threshold))
		}
		t.field("trainer", map[bool]string{true: "this replica", false: "not this replica"}[s.Trainer])
		t.field("running", s.Running)
		if r := s.LastRound; r != nil {
			t.field("last round", fmt.Sprintf("%s at %s UTC: %s", r.Outcome, showTime(r.FinishedAt), r.Reason))
		}
		t.field("problem", s.Problem)
		t.end()
	}
}

// printHistory lists reports, and the records that no report speaks for, in one table.
func printHistory(out io.Writer, history adapt.History) {
	rows := slices.Clone(history.Reports)
	for _, record := range history.Records {
		if !slices.ContainsFunc(history.Reports, func(r adapt.Report) bool { return r.ID == record.ID }) {
			rows = append(rows, adapt.Report{
				Action: wire.Action(record.Action), Version: record.Current, FinishedAt: wire.Time(record.Time.UnixMilli()),
				Reason: record.Model + ": " + record.Reason,
			})
		}
	}
	slices.SortStableFunc(rows, func(a, b adapt.Report) int { return cmp.Compare(b.FinishedAt, a.FinishedAt) })
	var latest store.Record
	if len(history.Records) > 0 {
		latest = history.Records[0]
	}
	_, _ = fmt.Fprintf(out, "%s serves %s %s\n\n", printable(history.Domain), printable(latest.Model), printable(latest.Current))
	t := newTable(out)
	defer t.end()
	t.row("TIME (UTC)", "ACTION", "BY", "OUTCOME", "VERSION", "PARENT", "REASON")
	for _, r := range rows {
		t.row(showTime(r.FinishedAt), string(r.Action), string(r.Trigger), string(r.Outcome), r.Version, r.Parent, r.Reason)
	}
}
