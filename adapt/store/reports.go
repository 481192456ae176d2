package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// maxReports keeps a listing to one request.
const maxReports = 200

type storedReport struct {
	header
	Report json.RawMessage `json:"report"`
}

// Reports are numbered rather than dated, since replicas' clocks differ.
var reportName = regexp.MustCompile(`/(\d{10})-([^/]+)\.json$`)

type listedReport struct {
	key, id string
	number  int
}

// PutReport stores any JSON as the latest report, in place of an earlier one
// with that id. A domain keeps its latest 200.
func (d *Domain) PutReport(ctx context.Context, id string, report json.RawMessage) error {
	if err := CheckID(id); err != nil {
		return err
	}
	if !json.Valid(report) {
		return fmt.Errorf("report %s is not JSON", id)
	}
	reports, surplus, err := d.listReports(ctx)
	if err != nil {
		return err
	}
	number := 1
	if len(reports) > 0 {
		number = reports[0].number + 1
	}
	// The key is taken only by a simultaneous report with this id, which may as well be the later.
	err = putJSON(ctx, d.blobs, d.key(fmt.Sprintf("reports/%010d-%s.json", number, id)), storedReport{thisFormat, report})
	if err = unless(errExists, err); err != nil {
		return err
	}
	kept := 1
	for _, earlier := range reports {
		if earlier.id == id || kept == maxReports {
			surplus = append(surplus, earlier.key)
		} else {
			kept++
		}
	}
	return deleteAll(ctx, d.blobs, surplus)
}

// Report returns the report with an id. The error wraps [ErrNotFound] if there is none, or none yet.
func (d *Domain) Report(ctx context.Context, id string) (json.RawMessage, error) {
	if err := CheckID(id); err != nil {
		return nil, err
	}
	found, err := d.readReports(ctx, 1, func(other string) bool { return other == id })
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("report %s of %s is %w", id, d.name, ErrNotFound)
	}
	return found[0], nil
}

// Reports returns the last n reports, the latest first.
func (d *Domain) Reports(ctx context.Context, n int) ([]json.RawMessage, error) {
	return d.readReports(ctx, n, func(string) bool { return true })
}

func (d *Domain) readReports(ctx context.Context, n int, wanted func(id string) bool) ([]json.RawMessage, error) {
	return relisting(func() ([]json.RawMessage, error) {
		reports, _, err := d.listReports(ctx)
		var found []json.RawMessage
		for _, report := range reports {
			if len(found) >= n || !wanted(report.id) {
				continue
			}
			var stored storedReport
			if err := getJSON(ctx, d.blobs, report.key, &stored); err != nil {
				return nil, err
			}
			found = append(found, stored.Report)
		}
		return found, err
	})
}

// listReports returns each id's last report, the latest first, and the keys of those that they replace.
func (d *Domain) listReports(ctx context.Context) (reports []listedReport, replaced []string, err error) {
	files, err := sortedList(ctx, d.blobs, d.key("reports/"))
	if err != nil {
		return nil, nil, err
	}
	seen := map[string]bool{}
	for _, file := range slices.Backward(files) {
		switch match := reportName.FindStringSubmatch(file.key); {
		case match == nil:
		case seen[match[2]]:
			replaced = append(replaced, file.key)
		default:
			seen[match[2]] = true
			number, _ := strconv.Atoi(match[1]) // ten digits
			reports = append(reports, listedReport{file.key, match[2], number})
		}
	}
	return reports, replaced, nil
}

// relisting repeats a read that lists and then gets, if what it listed was replaced in between.
func relisting[T any](read func() (T, error)) (T, error) {
	result, err := read()
	for tries := 3; tries > 0 && errors.Is(err, ErrNotFound); tries-- {
		result, err = read()
	}
	return result, err
}
