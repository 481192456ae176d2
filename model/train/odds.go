package train

import (
	"fmt"
	"maps"
	"slices"

	"spanstream/model/network"
	"spanstream/model/tensor"
)

// biased is a network whose types can be made likelier.
type biased interface {
	network.Network
	ScaleOdds(s *tensor.Scope, byType map[string]float64)
}

func checkOdds(odds map[string]float64, types []string) error {
	const most = 100
	for _, name := range slices.Sorted(maps.Keys(odds)) {
		if !slices.Contains(types, name) {
			return fmt.Errorf("type_odds names %q, but the model has only %q", name, types)
		}
		if !(odds[name] >= 1.0/most && odds[name] <= most) {
			return fmt.Errorf("type_odds.%s is %v; it must be from %v to %v", name, odds[name], 1.0/most, most)
		}
	}
	return nil
}
