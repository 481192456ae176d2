package pipeline

import "context"

// letOthersPass waits for the long post at the front of held, and meanwhile writes the
// events that are bound for other topics, in their order. Order is promised only
// within an output partition, and such a post may take a model ten seconds.
func (e *engine) letOthersPass(wanted context.Context, held *[]*job, jobs <-chan *job, write func([]*job) error) error {
	front := (*held)[0]
	blocked := e.cfg.Topics.For(front.post.Domain)
	for next := 1; ; {
		var passing []*job
		var awaited <-chan struct{}
		for ; next < len(*held) || len(jobs) > 0; next++ {
			if next == len(*held) {
				*held = append(*held, <-jobs)
			}
			j := (*held)[next]
			if j.written || e.cfg.Topics.For(j.post.Domain) == blocked {
				continue
			}
			if !j.finished() {
				awaited = j.done
				break
			}
			if j.dropped {
				return nil // the lane ends there, and nothing may pass it
			}
			if j.hasEvent() {
				passing = append(passing, j)
			}
		}
		if front.finished() || wanted.Err() != nil {
			return nil
		}
		if len(passing) > 0 {
			if err := write(passing); err != nil {
				return err
			}
			for _, j := range passing {
				j.written = true
			}
			continue
		}
		select {
		case j, open := <-jobs:
			if open {
				*held = append(*held, j)
			} else {
				jobs = nil
			}
		case <-awaited:
		case <-front.done:
		case <-wanted.Done():
		}
	}
}
