// Speed measures the stage from Kafka to Kafka, and its encoder alone, beside what a user
// might run instead. All take turns on the same texts and cores. Run it on a quiet machine, through `make bench`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"spanstream/bench/internal/usage"
)

const allParts = "table,long,scaling,precision,round,memory,against,console,repeats"

var (
	binary      = flag.String("binary", "bin/spanstream", "the stage to measure")
	other       = flag.String("against", "", "another build of the stage, such as the last release, for the part against")
	python      = flag.String("python", "", "a Python with torch, transformers and onnxruntime; without it those peers are left out")
	spacyPython = flag.String("spacy-python", "", "a Python with spaCy and en_core_web_sm; without it that peer is left out")
	models      = flag.String("models", "dadp-base,dadp-fast,anp", "the models to measure")
	wanted      = flag.String("parts", "table,long,scaling,precision", "what to measure, of "+allParts)
	turns       = flag.Int("turns", 3, "how often each contender runs; the median counts")
	turnTime    = flag.Duration("time", 4*time.Second, "about how long a turn takes")
	soakPosts   = flag.Int("posts", 200_000, "posts in the part memory")
	chartFile   = flag.String("chart", "", "in place of the parts, draw F1 against speed in this SVG `file`")
	brokerDir   = flag.String("be-broker", "", "run only the broker, with its log in this folder")
)

var parts = map[string]func(context.Context, *bench) error{
	"table": table, "long": longPost, "scaling": scaling, "precision": precision, "round": round, "memory": memory, "against": against,
	"console": console, "repeats": repeats,
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	run := measure
	if *brokerDir != "" {
		run = beBroker
	}
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context) error {
	for part := range strings.SplitSeq(*wanted, ",") {
		if parts[part] == nil {
			return fmt.Errorf("-parts has %q; there are %s", part, allParts)
		}
	}
	if *turns < 1 || *turnTime <= 0 {
		return fmt.Errorf("-turns is %d and -time %s; both must be above 0", *turns, *turnTime)
	}
	if *chartFile != "" {
		return chart(ctx)
	}
	for model := range strings.SplitSeq(*models, ",") {
		if err := measureModel(ctx, model); err != nil {
			return fmt.Errorf("%s: %w", model, err)
		}
	}
	return nil
}

// noRepeats makes every post count as a new one, though the turns send the same texts.
const noRepeats = "REPEAT_CACHE=0"

// bench is one model in service, and the texts that take it about a turn.
type bench struct {
	*rig
	tweets, abstracts workload
}

func measureModel(ctx context.Context, model string) (err error) {
	b := &bench{}
	if b.rig, err = startRig(ctx, *binary, model, noRepeats); err != nil {
		return err
	}
	defer b.close()
	fmt.Printf("\n## %s\n\nBoth domains were ready in %.1f s, with %d MB resident.\n", model, b.readyIn.Seconds(), usage.MemoryMB(b.stage.Pid, "VmRSS"))
	if b.tweets, err = b.sized(ctx, "tweets", "social", "wnut17/test"); err != nil {
		return err
	}
	if b.abstracts, err = b.sized(ctx, "abstracts", "biomedical", "bc5cdr-pubtator/dev"); err != nil {
		return err
	}
	for part := range strings.SplitSeq(*wanted, ",") {
		if err := parts[part](ctx, b); err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}
