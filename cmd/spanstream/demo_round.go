package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"spanstream/adapt"
	"spanstream/adapt/drift"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/wire"
)

// pullPatience is how long the demo gives the corpora, which a round would wait minutes for.
const pullPatience = 25 * time.Second

// adapt shifts the stream, runs a round on it, and shows the new version at work.
func (d *demoRun) adapt(ctx context.Context) error {
	admin, err := newAdminClient(d.cfg.Listen)
	if err != nil {
		return err
	}
	overview, err := admin.overview(ctx)
	if err != nil {
		return err
	}
	domain := overview.DefaultDomain
	const shown = 4
	posts := shiftedPosts(domain, drift.Every+100+shown)
	d.say("Now the %s stream shifts: %d posts about eating out.\n", domain, len(posts)-shown)
	if _, err := d.exchange(ctx, posts[shown:], shown); err != nil {
		return err
	}
	pulled := d.pullCorpora(ctx, domain)
	if overview, err = admin.overview(ctx); err != nil {
		return err
	}
	for _, status := range overview.Domains {
		if status.Domain == domain && status.Drift != nil && status.Drift.Drifted() {
			d.say("The stage has noticed: its drift is %.3f, over the threshold of %.3f. It would start a round after its cool-down.", status.Drift.MMD, status.Drift.Threshold)
		}
	}
	if !pulled {
		d.say("The corpora can't be pulled, so the round will have no labels to replay or to be checked on.")
		// A mirror that is no URL fails at once, which spares the round the same wait.
		d.trainer.Env = []string{"SPANSTREAM_DATA_MIRROR=offline"}
	}

	d.say("Running a round now, as spanstream adapt run --wait does. It can take a few minutes.\n")
	report, err := demoCommand(ctx, admin, domain, wire.Run)
	if err != nil {
		return err
	}
	if !pulled {
		report.Notes = nil // they would repeat that, corpus by corpus
	}
	printReport(d.out, report)
	if report.Outcome == adapt.Held {
		d.say("\nThe candidate is held for an operator, so the demo promotes it, as spanstream adapt promote does.")
		if report, err = demoCommand(ctx, admin, domain, wire.Promote); err != nil {
			return err
		}
	}
	if report.Outcome == adapt.Promoted {
		d.say("\nThe next events come from version %s. spanstream adapt rollback would bring back the old one.\n", report.Version)
	} else {
		d.say("\nThe candidate was %s, so the old version serves on.\n", report.Outcome)
	}
	_, err = d.exchange(ctx, posts[:shown], shown)
	return err
}

func demoCommand(ctx context.Context, admin *adminClient, domain string, action wire.Action) (report adapt.Report, _ error) {
	ticket, err := admin.send(ctx, domain, action, "")
	if err == nil {
		report, err = admin.await(ctx, ticket)
	}
	if report.Outcome == adapt.Failed {
		err = fmt.Errorf("%s failed: %s", action, report.Reason)
	}
	return report, err
}

// pullCorpora puts what a round needs in the cache, and reports whether all of it is there.
func (d *demoRun) pullCorpora(ctx context.Context, domain string) bool {
	ctx, cancel := context.WithTimeout(ctx, pullPatience)
	defer cancel()
	d.say("Getting the corpora that a round replays and is checked on.")
	var pulls errgroup.Group
	for _, source := range d.bundles[domain].Data {
		if source.Role == bundle.Train || source.Role == bundle.Dev || source.Role == bundle.Treebank {
			pulls.Go(func() error {
				_, err := corpus.Load(ctx, source.Corpus, io.Discard)
				return err
			})
		}
	}
	return pulls.Wait() == nil
}

// The shifted stream: each capital in a pattern stands for one of its words.
var (
	shiftPatterns = []string{
		"A a Q K place near P that is open W",
		"A somewhere in P with F and good D",
		"is there a Q spot for D around P",
		"does R in P still serve D W",
		"book a table for N at R W",
		"how far is R from P and does it have F",
		"who delivers D to P W",
		"i want K food W , Q if possible , with F",
		"what do reviews say about the D at R",
		"A the best K restaurant for N people with F",
	}
	shiftWords = map[string]string{
		"A": "find|show me|looking for|can you suggest|please locate|we need",
		"Q": "cheap|quiet|fancy|casual|romantic|well rated|family friendly|reasonably priced",
		"K": "thai|greek|mexican|korean|ethiopian|italian|vegan|seafood|turkish|indian|peruvian|barbecue",
		"D": "dumplings|tacos|ramen|pancakes|oysters|falafel|pizza|curry|waffles|noodle soup|fried chicken|cheesecake",
		"F": "outdoor seating|free parking|a kids menu|live music|a salad bar|a view|wheelchair access|a long wine list",
		"W": "tonight|after midnight|on sundays|for lunch|before noon|this weekend|right now|for breakfast",
		"P": "Boston|Chicago|Brooklyn|Seattle|Denver|Austin|Dublin|Toronto|San Diego|New Orleans|Manchester|Melbourne",
		"R": "the Copper Kettle|Blue Lantern|the Salty Anchor|Golden Fig|Little Saffron|the Crooked Spoon|Maple Diner|Pepper House",
		"N": "two|three|four|five|six|eight|ten|twelve",
	}
)

// shiftedPosts returns distinct posts, the same ones each time.
func shiftedPosts(domain string, count int) []wire.Post {
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	var posts []wire.Post
	for try := 0; len(posts) < count; try++ {
		words := strings.Fields(shiftPatterns[try%len(shiftPatterns)])
		for i, word := range words {
			if list, ok := shiftWords[word]; ok {
				choices := strings.Split(list, "|")
				words[i] = choices[random.IntN(len(choices))]
			}
		}
		if text := strings.ReplaceAll(strings.Join(words, " "), " ,", ","); !seen[text] {
			posts, seen[text] = append(posts, wire.Post{Domain: domain, Text: text}), true
		}
	}
	return posts
}
