package train

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"spanstream/model/dadp"
	"spanstream/model/tensor"
)

func checkOdds(odds map[string]float64, types []string) error {
	const most = 100
	for _, name := range slices.Sorted(maps.Keys(odds)) {
		if !slices.Contains(types, name) {
			return fmt.Errorf("tagging.type_odds names %q, but the model has only %q", name, types)
		}
		if !(odds[name] >= 1.0/most && odds[name] <= most) {
			return fmt.Errorf("tagging.type_odds.%s is %v; it must be from %v to %v", name, odds[name], 1.0/most, most)
		}
	}
	return nil
}

// scaleOdds applies Tagging.TypeOdds to the chosen epoch, and chooses its decoding again.
func (r *dadpRun) scaleOdds(ctx context.Context, net *dadp.Network) (verdict, error) {
	err := r.thread.Do(ctx, func(s *tensor.Scope) error {
		net.ScaleOdds(s, r.Tagging.TypeOdds)
		return nil
	})
	if err != nil {
		return verdict{}, err
	}
	return r.chooseDecoding(ctx, net, r.syllabus.dev, thresholds, r.Consistent)
}
