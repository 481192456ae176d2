package adapt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"spanstream/adapt/sample"
	"spanstream/consumers"
	"spanstream/internal/broker"
)

// storeMark starts a trainer's client id, and its store's id ends it. So the
// group itself says which stores its live members use, and forgets the dead.
const storeMark = broker.ClientID + "-store-"

// newTrainers returns a member of the group in which Kafka chooses who trains each domain.
func (a *Adapter) newTrainers(client *broker.Client) *consumers.Group {
	group := a.newGroup(client, ".trainers", a.cfg.SamplesTopic(), "latest")
	group.ClientID = storeMark + a.storeID
	return group
}

// holdPartition makes this replica the trainer of the domains whose samples are in the partition.
func (a *Adapter) holdPartition(claim *consumers.Claim) error {
	for _, d := range a.domains {
		if partition, err := sample.Partition(claim.Fetching, a.client, a.cfg, d.name); err == nil && partition == claim.Partition() {
			d.update(func(s *state) { s.assigned, s.assignedAt = true, time.Now() })
			defer d.update(func(s *state) { s.assigned, s.revokedAt = false, time.Now() })
		}
	}
	// Rounds read the topic for themselves. This only keeps monitors from seeing a lag.
	for record := range claim.Records(claim.Fetching) {
		claim.Ack(record)
	}
	return nil
}

// whileTrainer returns a context that ends once the domain has gone to another
// replica. Every rebalance takes all partitions away for a moment, and that must
// not cost a round. The next trainer waits twice as long before it gives one up for dead.
func (d *domain) whileTrainer(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for pause(ctx, tick) {
			if s := d.look(); !s.assigned && time.Since(s.revokedAt) > d.cfg.SessionTimeout/2 {
				cancel(errors.New("the domain's training moved to another replica, or this one lost touch with Kafka"))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// checkStore fails if a live member of the group uses another store. Only waiting
// out its session tells a live member from one that was killed, perhaps along with its disk.
func (a *Adapter) checkStore(ctx context.Context, trainers *consumers.Group, joined bool) error {
	const margin = 3 * time.Second
	began, warned := time.Now(), false
	for {
		other, err := a.otherStore(ctx, trainers)
		patience := a.cfg.SessionTimeout + margin
		if joined && a.storeID < other {
			patience += 2 * margin // of two that started together and see each other, one stays
		}
		switch late := time.Since(began) > patience; {
		case err == nil && other == "":
			return nil
		case late && other != "":
			return fmt.Errorf("a replica in the group %s uses the store %s, but this one's --state holds the store %s, so they would serve different versions\n"+
				"Give all replicas one --state, a shared folder or an s3:// URL\n"+
				"To run this one as a separate stage, give it both another group and a new --state", a.cfg.Group, other, a.storeID)
		case late && !joined:
			return fmt.Errorf("asking who is in the group %s.trainers: %w\nLet this client use that group, or set adapt.enabled to false", a.cfg.Group, err)
		case other != "" && !warned:
			warned = true
			a.log.Warn("a replica in the group uses another store; waiting to see whether it is alive", "store", a.storeID, "other", other)
		}
		if !pause(ctx, time.Second/2) {
			return ctx.Err()
		}
	}
}

// recheckStore catches a replica that passed the first check at the same time as this one.
func (a *Adapter) recheckStore(ctx context.Context) error {
	for !a.trainers.Reading() {
		if !pause(ctx, tick) {
			return nil
		}
	}
	return a.checkStore(ctx, a.trainers, true)
}

func (a *Adapter) otherStore(ctx context.Context, trainers *consumers.Group) (string, error) {
	members, err := trainers.ClientIDs(ctx)
	for _, member := range members {
		if id, marked := strings.CutPrefix(member, storeMark); marked && id != a.storeID {
			return id, nil
		}
	}
	return "", err
}
