package dadp

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"spanstream/model/bundle"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

func TestBundleOfALaterReleaseIsRefused(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		for want, change := range map[string]func(*bundle.Bundle){
			`architecture has the key "rotary"`: func(b *bundle.Bundle) { b.Architecture = append([]byte(`{"rotary": true, `), b.Architecture[1:]...) },
			"tokenizer is 99":                   func(b *bundle.Bundle) { b.Tokenizer = 99 },
		} {
			b, err := network.Save(s, n, bundle.Manifest{Name: "tiny", Domain: "toy", Threshold: 0.5}, network.References{})
			if err == nil {
				change(b)
				_, err = Open(s, b, n.EncoderDir)
			}
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestANetworkFindsTheSameWithoutItsMergedAdapters(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		b, err := network.Save(s, n, bundle.Manifest{Name: "tiny", Domain: "toy", Threshold: 0.5}, network.References{})
		if err != nil {
			t.Error(err)
			return
		}
		whole, wholeErr := Open(s, b, n.EncoderDir)
		lean, leanErr := OpenToFind(s, b, n.EncoderDir)
		if err := errors.Join(wholeErr, leanErr); err != nil {
			t.Error(err)
			return
		}
		defer whole.Free()
		defer lean.Free()
		isEncoders := func(name string) bool { return strings.HasPrefix(name, "encoder.") }
		if want := slices.DeleteFunc(whole.Weights.Names(), isEncoders); !slices.Equal(lean.Weights.Names(), want) {
			t.Errorf("it keeps %v, want %v", lean.Weights.Names(), want)
		}
		passages := n.Prepare("we saw oslo again").Passages()
		if got, want := findAll(t, s, lean, passages), findAll(t, s, whole, passages); !reflect.DeepEqual(got, want) {
			t.Errorf("it finds %v, want %v", got, want)
		}
	})
}
