package encoder_test

import (
	"slices"
	"strings"
	"testing"

	"spanstream/internal/testkit/tinymodel"
	"spanstream/model/encoder"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

type reader func(tuning encoder.Tuning, ids []int64, lengths []int, words ...encoder.Word) []float32

func withReader(t *testing.T, work func(reader)) {
	dir := tinymodel.Encoder(t)
	tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
		work(func(tuning encoder.Tuning, ids []int64, lengths []int, words ...encoder.Word) []float32 {
			e, err := encoder.Load(s, dir, tuning)
			if err != nil {
				panic(err)
			}
			defer e.Free()
			return s.Floats(e.ForwardWords(s, ids, tensor.NewRagged(lengths), words))
		})
		return nil
	})
}

func word(from, to int) encoder.Word  { return encoder.Word{From: from, To: to} }
func minor(from, to int) encoder.Word { return encoder.Word{From: from, To: to, Minor: true} }

func TestWordLayersReadTheMeansOfPieces(t *testing.T) {
	withReader(t, func(read reader) {
		early, late := encoder.Tuning{WordLayers: 1}, encoder.Tuning{}
		single := []encoder.Word{word(1, 2), word(2, 3), word(3, 4), word(6, 7)}
		tensortest.Near(t, "words of one piece", read(early, ids, batch.Lengths, single...), read(late, ids, batch.Lengths, single...), 1e-5)
		joined := []encoder.Word{word(1, 3), word(3, 4), word(6, 7)}
		together := read(early, ids, batch.Lengths, joined...)
		apart := append(read(early, ids[:5], []int{5}, joined[:2]...), read(early, ids[5:], []int{3}, word(1, 2))...)
		tensortest.Near(t, "sequences in one batch", together, apart, 1e-5)
		if slices.Equal(together, read(late, ids, batch.Lengths, joined...)) {
			t.Error("the mean was still taken at the top")
		}
	})
}

func TestContentLayersSkipMinorWords(t *testing.T) {
	withReader(t, func(read reader) {
		// The second sequence has only a minor word.
		got := read(encoder.Tuning{WordLayers: 1, ContentLayers: 1}, ids, batch.Lengths, word(1, 2), minor(2, 3), word(3, 4), minor(6, 7))
		below := read(encoder.Tuning{Layers: 1}, ids, batch.Lengths, word(2, 3), word(6, 7))
		without := read(encoder.Tuning{WordLayers: 1}, ids, batch.Lengths, word(1, 2), word(3, 4))
		width := len(got) / 4
		tensortest.Near(t, "each word's vector", got, slices.Concat(without[:width], below[:width], without[width:], below[width:]), 1e-5)
	})
}

func TestContentLayersMustBeWordLayers(t *testing.T) {
	dir := tinymodel.Encoder(t)
	tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
		if _, err := encoder.Load(s, dir, encoder.Tuning{WordLayers: 1, ContentLayers: 2}); err == nil || !strings.Contains(err.Error(), "content_layers is 2") {
			t.Errorf("got %v", err)
		}
		return nil
	})
}
