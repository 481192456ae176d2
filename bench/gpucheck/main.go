// Gpucheck is the first contact with a card. With seeded random weights it compares
// the CPU and the card on both networks, and then prints throughput by batch size, from Kafka
// to Kafka, and of PyTorch. It needs no bundle, no download and no Go, only libtorch on LD_LIBRARY_PATH.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"spanstream/bench/internal/firehose"
	"spanstream/internal/testkit/randomencoder"
	"spanstream/model/tensor"
)

type settings struct {
	device, size, python string
	timing               time.Duration
}

func main() {
	firehose.BeBrokerIfAsked()
	var s settings
	flag.StringVar(&s.python, "python", "python3", "a Python with torch, or nothing to leave PyTorch out")
	flag.StringVar(&s.device, "device", "cuda", "cuda, cuda:N, or cpu to take a card's way through the code without one")
	flag.StringVar(&s.size, "size", "base", "DADP's encoder: base, fast or tiny")
	flag.DurationVar(&s.timing, "time", 2*time.Second, "how long each batch size is timed")
	flag.Parse()
	log.SetFlags(0)
	if err := check(context.Background(), s, os.Stdout); err != nil {
		log.Fatal("FAIL: ", err)
	}
	fmt.Println("PASS")
}

func check(ctx context.Context, s settings, out io.Writer) error {
	size, known := dadpSizes[s.size]
	if !known {
		return fmt.Errorf("-size is %q; it must be base, fast or tiny", s.size)
	}
	usual, err := tensor.ParseOptions(s.device, "auto", 1)
	if err != nil {
		return err
	}
	usual.Int8, usual.LikeCard = false, true
	dir, err := os.MkdirTemp("", "gpu-check")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := randomencoder.Write(dir, size.encoder, vocabulary); err != nil {
		return err
	}
	subjects := []subject{{"dadp", size.on(dir)}, {"anp", newANP}}

	var failures []error
	for _, subject := range subjects {
		want, err := observe(ctx, subject, tensor.Options{Device: tensor.CPU, Precision: tensor.Float32})
		if err != nil {
			return fmt.Errorf("%s on the CPU: %w", subject.name, err)
		}
		for _, precision := range []tensor.DType{tensor.Float32, tensor.BFloat16} {
			options := usual
			options.Precision = precision
			got, err := observe(ctx, subject, options)
			if err == nil {
				gaps := compare(want, got)
				_, _ = fmt.Fprintf(out, "%s on %s differs from the CPU by: %s\n", subject.name, options, gaps)
				err = gaps.within(tolerances[precision])
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s on %s: %w", subject.name, options, err))
			}
		}
	}
	for _, subject := range subjects {
		failures = append(failures, timeSubject(ctx, subject, usual, s, out))
	}
	return errors.Join(failures...)
}
