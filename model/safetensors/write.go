package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode/utf8"
)

// WriteTo writes the file. Equal files give equal bytes, so a checksum can name
// one. If a tensor is malformed, nothing is written.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	// Widest elements first keeps every tensor aligned without gaps.
	names := slices.SortedFunc(maps.Keys(f.Tensors), func(a, b string) int {
		return cmp.Or(cmp.Compare(elementSizes[f.Tensors[b].DType], elementSizes[f.Tensors[a].DType]), cmp.Compare(a, b))
	})
	header, err := f.header(names)
	if err != nil {
		return 0, err
	}
	parts := [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header}
	for _, name := range names {
		parts = append(parts, f.Tensors[name].Data)
	}
	var written int64
	for _, part := range parts {
		n, err := w.Write(part)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// header describes the tensors as laid out in the order of names.
func (f *File) header(names []string) ([]byte, error) {
	entries := make(map[string]any, len(names)+1)
	if len(f.Metadata) > 0 {
		entries[metadataKey] = f.Metadata
	}
	var start int64
	for _, name := range names {
		if name == metadataKey || !utf8.ValidString(name) {
			return nil, fmt.Errorf("%q can't be a tensor's name", name)
		}
		tensor := f.Tensors[name]
		if err := tensor.check(); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		end := start + int64(len(tensor.Data))
		// A scalar's shape must be [], never null.
		entries[name] = entry{DType: tensor.DType, Shape: append([]int64{}, tensor.Shape...), Offsets: []int64{start, end}}
		start = end
	}
	header, err := json.Marshal(entries)
	if err != nil {
		return nil, err
	}
	for len(header)%8 != 0 {
		header = append(header, ' ')
	}
	if len(header) > maxHeaderSize {
		return nil, fmt.Errorf("the header takes %d bytes, and the limit is %d", len(header), maxHeaderSize)
	}
	return header, nil
}
