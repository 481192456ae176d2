//go:build novocabularies

package builtin

import "embed"

// files is empty for a program that links no name and must be small, as gpu-check is.
var files embed.FS
