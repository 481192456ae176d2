package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Parse reads a whole file's bytes. The tensors' Data alias data, and are only
// as aligned as the file's writer left them. No size that the file claims is
// allocated, so an untrusted file is safe to parse.
func Parse(data []byte) (*File, error) {
	header, body, err := split(data)
	if err != nil {
		return nil, err
	}
	metadata, entries, err := decodeHeader(header)
	if err != nil {
		return nil, fmt.Errorf("bad safetensors header: %w", err)
	}
	slices.SortFunc(entries, func(a, b namedEntry) int {
		return cmp.Or(slices.Compare(a.Offsets, b.Offsets), cmp.Compare(a.name, b.name))
	})

	file := &File{Metadata: metadata, Tensors: make(map[string]Tensor, len(entries))}
	var used int64
	for _, e := range entries {
		tensor, err := e.tensor(body, used)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", e.name, err)
		}
		file.Tensors[e.name] = tensor
		used += int64(len(tensor.Data))
	}
	if spare := int64(len(body)) - used; spare > 0 {
		return nil, fmt.Errorf("the last %d bytes belong to no tensor", spare)
	}
	return file, nil
}

func split(data []byte) (header, body []byte, err error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, nil, errors.New("this is a Git LFS pointer, not the weights; run `git lfs pull`")
	}
	if len(data) <= lengthSize {
		return nil, nil, fmt.Errorf("not a safetensors file: only %d bytes", len(data))
	}
	size, rest := binary.LittleEndian.Uint64(data), data[lengthSize:]
	switch {
	case size > maxHeaderSize:
		return nil, nil, fmt.Errorf("not a safetensors file: it claims a header of %d bytes, and the limit is %d", size, maxHeaderSize)
	case size > uint64(len(rest)):
		return nil, nil, fmt.Errorf("the file is cut short: its header needs %d bytes and %d are there", size, len(rest))
	}
	return rest[:size], rest[size:], nil
}

type namedEntry struct {
	name string
	entry
}

// decodeHeader walks the keys itself, because decoding into a map would let a
// repeated name replace a tensor unnoticed.
func decodeHeader(header []byte) (metadata map[string]string, entries []namedEntry, err error) {
	if !utf8.Valid(header) || !json.Valid(header) {
		return nil, nil, errors.New("not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(header))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return nil, nil, errors.New("not a JSON object")
	}
	seen := map[string]bool{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, nil, err
		}
		name, _ := key.(string)
		if seen[name] {
			return nil, nil, fmt.Errorf("%q occurs twice", name)
		}
		seen[name] = true
		if name == metadataKey {
			err = decoder.Decode(&metadata)
		} else {
			entries = append(entries, namedEntry{name: name})
			err = decoder.Decode(&entries[len(entries)-1].entry)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	return metadata, entries, nil
}

// tensor cuts the entry's bytes from body. The format allows neither gaps nor
// overlaps, so they must start at next.
func (e entry) tensor(body []byte, next int64) (Tensor, error) {
	if e.Shape == nil {
		return Tensor{}, errors.New("no shape")
	}
	if len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] {
		return Tensor{}, fmt.Errorf("data_offsets %v are not a start and an end", e.Offsets)
	}
	start, end := e.Offsets[0], e.Offsets[1]
	switch {
	case end > int64(len(body)):
		return Tensor{}, fmt.Errorf("ends at byte %d of %d: the file is cut short", end, len(body))
	case start < next:
		return Tensor{}, errors.New("overlaps another tensor")
	case start > next:
		return Tensor{}, fmt.Errorf("the %d bytes before it belong to no tensor", start-next)
	}
	tensor := Tensor{DType: e.DType, Shape: e.Shape, Data: body[start:end:end]}
	return tensor, tensor.check()
}
