package safetensors

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
)

// Open maps the file at path into memory, so tensors that are never read cost
// nothing. Their Data is read-only: writing to it, or touching it after close,
// crashes the process. Calling close again is harmless.
func Open(path string) (f *File, close func() error, err error) {
	data, err := mapFile(path)
	if err != nil {
		return nil, nil, err
	}
	unmap := sync.OnceValue(func() error { return syscall.Munmap(data) })
	if f, err = Parse(data); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), unmap())
	}
	f.mapped = data
	return f, unmap, nil
}

// Shed gives back the memory that reading an open file has taken so far. Its tensors stay readable.
func (f *File) Shed() {
	_ = syscall.Madvise(f.mapped, syscall.MADV_DONTNEED) // only advice
}

func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // the mapping outlives the descriptor
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() == 0:
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, &os.PathError{Op: "mmap", Path: path, Err: err}
	}
	return data, nil
}
