package consumers

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"spanstream/wire"
)

// Lines yields each line of a text as a record of partition 0 of the topic
// name, the first at offset 0. A line is yielded as soon as it is read. An
// error is the last thing yielded.
func Lines(name string, text io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		reader := bufio.NewReaderSize(text, 64<<10)
		for offset := int64(0); ; offset++ {
			line, cut, err := readLine(reader)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Record{}, fmt.Errorf("%s:%d: %w", name, offset+1, err))
				return
			}
			if len(line) == 0 {
				return
			}
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			source := wire.Source{Topic: name, Offset: offset, Timestamp: wire.Time(time.Now().UnixMilli())}
			if !yield(Record{Source: source, Value: line, Cut: cut}, nil) || err != nil {
				return
			}
		}
	}
}

// readLine returns a line with its end, or only the start of one past the limit.
func readLine(reader *bufio.Reader) (line []byte, cut bool, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		if room := maxRecordBytes - len(line); len(part) > room {
			part, cut = part[:room], true
		}
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, cut, err
		}
	}
}
