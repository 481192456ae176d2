package wire

// Sample is a post that was kept for rounds to learn from. Its record's key is the domain.
type Sample struct {
	Schema int    `json:"schema"`
	Text   string `json:"text"`
}
