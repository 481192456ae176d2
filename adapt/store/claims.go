package store

import (
	"context"
	"errors"
	"time"
)

// ClaimLifetime is how long a claim is kept at least. A command must expire sooner, or it could run again.
const ClaimLifetime = 7 * 24 * time.Hour

type storedClaim struct {
	header
	Time time.Time `json:"time"`
}

// Claim asks to run the command with an id. Of all callers one wins, and all
// learn when it did: an old claim without a report means that its winner died.
// After an error the claim may be taken with nobody told that they won.
func (d *Domain) Claim(ctx context.Context, id string) (won bool, at time.Time, err error) {
	if err := CheckID(id); err != nil {
		return false, time.Time{}, err
	}
	key, claim := d.key("claims/"+id+".json"), storedClaim{thisFormat, d.now().UTC()}
	err = putJSON(ctx, d.blobs, key, claim)
	won = err == nil
	if errors.Is(err, errExists) {
		err = getJSON(ctx, d.blobs, key, &claim)
	}
	return won, claim.Time, err
}
