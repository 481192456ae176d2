package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Set before the command line is parsed, so -rapid.seed still overrides it.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// fromPython is what the Python library's numpy.save gives for
// {"w": float32 [1, -2], "n": int64 7} with metadata {"format": "np"}.
const fromPython = "\x90\x00\x00\x00\x00\x00\x00\x00" +
	`{"__metadata__":{"format":"np"},"n":{"dtype":"I64","shape":[],"data_offsets":[0,8]},` +
	`"w":{"dtype":"F32","shape":[2],"data_offsets":[8,16]}}      ` +
	"\x07\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80?\x00\x00\x00\xc0"

func sample() *File {
	return &File{
		Metadata: map[string]string{"format": "np"},
		Tensors: map[string]Tensor{
			"w": {DType: "F32", Shape: []int64{2}, Data: []byte("\x00\x00\x80?\x00\x00\x00\xc0")},
			"n": {DType: "I64", Shape: []int64{}, Data: []byte{7, 0, 0, 0, 0, 0, 0, 0}},
		},
	}
}

func TestWritesPythonsBytes(t *testing.T) {
	file := sample()
	file.Tensors["n"] = Tensor{DType: "I64", Data: file.Tensors["n"].Data} // a nil shape is a scalar too
	var out strings.Builder
	if n, err := file.WriteTo(&out); err != nil || out.String() != fromPython || n != int64(len(fromPython)) {
		t.Errorf("wrote %q (%d bytes), %v", out.String(), n, err)
	}
}

func TestParseAliasesItsInput(t *testing.T) {
	data := []byte(fromPython)
	file, err := Parse(data)
	if err != nil || !reflect.DeepEqual(file, sample()) {
		t.Fatalf("got %+v, %v", file, err)
	}
	if &file.Tensors["w"].Data[7] != &data[len(data)-1] {
		t.Error("Data is a copy")
	}
	if got := cap(file.Tensors["n"].Data); got != 8 {
		t.Errorf("capacity %d lets append overwrite the next tensor", got)
	}
}

func TestOpen(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"good": fromPython, "cut": fromPython[:len(fromPython)-1], "empty": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o444); err != nil {
			t.Fatal(err)
		}
	}
	file, closeFile, err := Open(filepath.Join(dir, "good"))
	if err != nil {
		t.Fatal(err)
	}
	file.Shed()
	if got := (&File{Metadata: file.Metadata, Tensors: file.Tensors}); !reflect.DeepEqual(got, sample()) {
		t.Fatalf("got %+v", got)
	}
	if err := errors.Join(closeFile(), closeFile()); err != nil {
		t.Errorf("closing twice: %v", err)
	}
	for name, want := range map[string]string{"cut": "cut short", "empty": "is empty", "absent": "no such file", ".": "not a regular file"} {
		path := filepath.Join(dir, name)
		if _, _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want its path and %q", name, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	file := func(header string, bodySize int) string {
		return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + strings.Repeat("\x00", bodySize)
	}
	entry := func(dtype, shape, offsets string) string {
		return `{"dtype":"` + dtype + `","shape":` + shape + `,"data_offsets":` + offsets + `}`
	}
	one := func(dtype, shape, offsets string, bodySize int) string {
		return file(`{"w":`+entry(dtype, shape, offsets)+`}`, bodySize)
	}
	four := entry("U8", "[4]", "[0,4]")
	for _, c := range []struct{ data, want string }{
		{"abc", "only 3 bytes"},
		{"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
		{"<!DOCTYPE html>", "not a safetensors file"},
		{strings.Repeat("\xff", 16), "the limit is 100000000"},
		{fromPython[:50], "header needs 144 bytes and 42 are there"},
		{file(`{"w":`, 0), "not valid JSON"},
		{file("{\"\xff\":1}", 0), "not valid JSON"},
		{file(`[]`, 0), "not a JSON object"},
		{file(`{"__metadata__":{"epoch":3}}`, 0), `"__metadata__": json: cannot unmarshal number`},
		{file(`{"w":null}`, 0), `tensor "w": no shape`},
		{file(`{"w":`+four+`,"w":`+four+`}`, 4), `"w" occurs twice`},
		{file(`{"v":`+four+`,"w":`+four+`}`, 4), `tensor "w": overlaps`},
		{one("F31", "[1]", "[0,4]", 4), `unknown dtype "F31"`},
		{one("F32", "[2]", "[0,4]", 4), "needs 8 bytes but has 4"},
		{one("F32", "[-1,-1]", "[0,4]", 4), "negative size"},
		{one("F32", "[4611686018427387905]", "[0,4]", 4), "too large"}, // times 4 wraps round to 4
		{one("U8", "[0,4294967296,4294967296]", "[0,0]", 0), "too large"},
		{one("U8", "[4]", "[0,18446744073709551615]", 4), `"w": json: cannot unmarshal number`},
		{one("U8", "[4]", "[4,0]", 4), "not a start and an end"},
		{one("U8", "[4]", "[-4,0]", 4), "not a start and an end"},
		{one("U8", "[4]", "[0]", 4), "not a start and an end"},
		{one("U8", "[4]", "[0,4]", 3), "ends at byte 4 of 3"},
		{one("U8", "[4]", "[2,6]", 6), "2 bytes before it belong to no tensor"},
		{one("U8", "[4]", "[0,4]", 7), "last 3 bytes belong to no tensor"},
	} {
		if _, err := Parse([]byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.data, err, c.want)
		}
	}
}

func TestWriteRefuses(t *testing.T) {
	for want, tensors := range map[string]map[string]Tensor{
		`tensor "w": F16 of shape [3] needs 6 bytes but has 2`: {"w": {DType: "F16", Shape: []int64{3}, Data: []byte{0, 0}}},
		`tensor "w": unknown dtype ""`:                         {"w": {}},
		`"__metadata__" can't be a tensor's name`:              {metadataKey: {DType: "U8", Data: []byte{0}}},
	} {
		if n, err := (&File{Tensors: tensors}).WriteTo(io.Discard); n != 0 || err == nil || err.Error() != want {
			t.Errorf("wrote %d bytes, %v; want none and %q", n, err, want)
		}
	}
}

var anyTensor = rapid.Custom(func(t *rapid.T) Tensor {
	dtype := rapid.SampledFrom(slices.Sorted(maps.Keys(elementSizes))).Draw(t, "dtype")
	shape := rapid.SliceOfN(rapid.Int64Range(0, 3), 0, 3).Draw(t, "shape")
	size := int(elementSizes[dtype])
	for _, dim := range shape {
		size *= int(dim)
	}
	return Tensor{DType: dtype, Shape: shape, Data: rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "data")}
})

func TestRoundTripKeepsTensorsAndAlignsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := &File{
			Metadata: rapid.MapOfN(rapid.String(), rapid.String(), 0, 3).Draw(t, "metadata"),
			Tensors:  rapid.MapOfN(rapid.String(), anyTensor, 0, 6).Draw(t, "tensors"),
		}
		var first, second bytes.Buffer
		if _, err := want.WriteTo(&first); err != nil {
			t.Fatal(err)
		}
		got, err := Parse(first.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		same := func(a, b Tensor) bool {
			return a.DType == b.DType && slices.Equal(a.Shape, b.Shape) && bytes.Equal(a.Data, b.Data)
		}
		if !maps.Equal(got.Metadata, want.Metadata) || !maps.EqualFunc(got.Tensors, want.Tensors, same) {
			t.Fatalf("got %+v", got)
		}
		for name, tensor := range got.Tensors {
			offset := reflect.ValueOf(tensor.Data).Pointer() - reflect.ValueOf(first.Bytes()).Pointer()
			if len(tensor.Data) > 0 && int64(offset)%elementSizes[tensor.DType] != 0 {
				t.Fatalf("%s tensor %q starts at byte %d", tensor.DType, name, offset)
			}
		}
		if _, err := got.WriteTo(&second); err != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Fatalf("a second write differs: %v", err)
		}
	})
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for size := range len(fromPython) {
		if _, err := Parse([]byte(fromPython[:size])); err == nil {
			t.Errorf("the first %d bytes parsed", size)
		}
	}
}
