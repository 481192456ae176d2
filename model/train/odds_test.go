package train

import (
	"io"
	"strings"
	"testing"
)

func TestTypeOddsNeedNoMoreTraining(t *testing.T) {
	recipe := tinyRecipe(t)
	plain, _ := mustRun(t, recipe)
	recipe.Tagging.TypeOdds = map[string]float64{"drug": 3}
	if scaled, progress := mustRun(t, recipe); strings.Contains(progress, "tagging 1/") || scaled.WeightsSHA256 == plain.WeightsSHA256 {
		t.Errorf("it trained again, or changed nothing:\n%s", progress)
	}
	for want, odds := range map[string]map[string]float64{`names "gene"`: {"gene": 2}, "type_odds.drug is 0": {"drug": 0}} {
		recipe.Tagging.TypeOdds = odds
		if _, err := Run(t.Context(), recipe, options, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", odds, err, want)
		}
	}
}
