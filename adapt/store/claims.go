package store

import (
	"context"
	"time"
)

// ClaimLifetime is how long a claim is kept at least. A command must expire sooner, or it could run again.
const ClaimLifetime = 7 * 24 * time.Hour

type storedClaim struct {
	header
	Time time.Time `json:"time"`
}

// Claim asks to run the command with an id. Of all callers one wins. After an
// error the claim may be taken with nobody told that they won.
func (d *Domain) Claim(ctx context.Context, id string) (won bool, err error) {
	if err := CheckID(id); err != nil {
		return false, err
	}
	err = putJSON(ctx, d.blobs, d.key("claims/"+id+".json"), storedClaim{thisFormat, d.now().UTC()})
	return err == nil, unless(errExists, err)
}
