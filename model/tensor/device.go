package tensor

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/sugarme/gotch/libtch"
	"golang.org/x/sys/cpu"

	"spanstream/model/tensor/internal/native"
)

// Device is where tensors live: CPU, or a CUDA card's number.
type Device int32

// CPU is the host's processor and memory.
const CPU Device = -1

func (d Device) String() string {
	if d == CPU {
		return "cpu"
	}
	return fmt.Sprintf("cuda:%d", int32(d))
}

// Memory returns the bytes that this process holds on a card, and 0 for the CPU.
func (d Device) Memory() (int64, error) {
	if d == CPU {
		return 0, nil
	}
	return native.CardMemory(int(d))
}

// TrimMemory gives the host's memory that tensors have left back to the kernel.
func TrimMemory() { native.TrimMemory() }

var loadCUDA = sync.OnceValue(native.LoadCUDA)

// parseDevice turns "auto", "cpu", "cuda" or "cuda:N" into a device that exists.
func parseDevice(name string) (Device, error) {
	switch name {
	case "cpu":
		return CPU, nil
	case "auto":
		if checkCard(0) != nil {
			return CPU, nil
		}
		return 0, nil
	case "cuda":
		name = "cuda:0"
	}
	number, isCUDA := strings.CutPrefix(name, "cuda:")
	card, err := strconv.ParseUint(number, 10, 31)
	if !isCUDA || err != nil {
		return CPU, fmt.Errorf("device %q is not auto, cpu, cuda or cuda:N", name)
	}
	if err := checkCard(int32(card)); err != nil {
		return CPU, fmt.Errorf("device %s is not available: %w", name, err)
	}
	return Device(card), nil
}

func checkCard(card int32) error {
	if err := loadCUDA(); err != nil {
		return fmt.Errorf("%w; a GPU needs a build with LIBTORCH_VARIANT=cuda129", err)
	}
	if cards := libtch.AtcCudaDeviceCount(); card >= cards {
		return fmt.Errorf("libtorch sees %d CUDA cards; check the driver and CUDA_VISIBLE_DEVICES", max(cards, 0))
	}
	return nil
}

// DType is a tensor's element type, numbered as libtorch does.
type DType int32

// The element types in use.
const (
	Uint8    DType = 0
	Int64    DType = 4
	Float16  DType = 5
	Float32  DType = 6
	Float64  DType = 7
	BFloat16 DType = 15
)

var dtypes = map[DType]struct {
	name, stored string // stored is the name in a safetensors file
	bytes        int
}{
	Uint8:    {"uint8", "U8", 1},
	Int64:    {"int64", "I64", 8},
	Float16:  {"fp16", "F16", 2},
	Float32:  {"fp32", "F32", 4},
	Float64:  {"fp64", "F64", 8},
	BFloat16: {"bf16", "BF16", 2},
}

func (t DType) String() string { return dtypes[t].name }

// Options say where and how a Thread computes.
type Options struct {
	Device    Device
	Precision DType
	// Int8 asks for an encoder's pretrained weights to be quantised, unless they learn. The rest stays at Precision.
	Int8  bool
	Cores int // 0 means all that the process may use
	// LikeCard has the CPU take a card's way through the code, on libtorch's kernels, so that it can be checked without one.
	LikeCard bool

	noCUDA error // why "auto" chose the CPU
}

func (o Options) String() string {
	description := fmt.Sprintf("%s, %s", o.Device, o.Precision)
	if o.Int8 {
		description = fmt.Sprintf("%s, int8", o.Device)
	}
	if o.noCUDA != nil {
		description += fmt.Sprintf(" (no CUDA: %v)", o.noCUDA)
	}
	return description
}

// ForTraining turns what "auto" chose for serving into its choice for training: bf16 on
// a CPU with AMX, which our int8 kernels don't use, and else int8 still.
func (o Options) ForTraining() Options {
	if o.Int8 && cpu.X86.HasAMXBF16 {
		o.Precision, o.Int8 = BFloat16, false
	}
	return o
}

// ParseOptions reads a device and a precision as users write them. The precision
// "auto" is int8 on a CPU with AVX2, bf16 on a card that has it, and else fp32.
func ParseOptions(device, precision string, cores int) (o Options, err error) {
	o = Options{Precision: Float32, Cores: cores}
	if o.Device, err = parseDevice(device); err != nil {
		return o, err
	}
	if device == "auto" {
		o.noCUDA = checkCard(0)
	}
	switch precision {
	case "auto":
		o.Int8 = o.Device == CPU && instructions != native.Portable
		if o.Device != CPU && native.CardHasBFloat16() {
			o.Precision = BFloat16
		}
	case "fp32":
	case "bf16":
		o.Precision = BFloat16
	case "int8":
		if o.Int8 = true; o.Device != CPU {
			return o, fmt.Errorf("precision int8 needs the device cpu, not %s", o.Device)
		}
	default:
		return o, fmt.Errorf("precision %q is not supported; use auto, fp32, bf16 or int8", precision)
	}
	return o, nil
}
