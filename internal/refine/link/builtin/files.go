//go:build !novocabularies

package builtin

import "embed"

//go:embed *.index
var files embed.FS
