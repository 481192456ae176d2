package tokenize

import "spanstream/model"

// minWindowPieces holds any word and the one before it, so windows always advance.
const minWindowPieces = 2 * maxWordPieces

// packWindows fills windows with whole sentences. They need no overlap, since
// no span crosses from one sentence to the next.
func packWindows(words []model.Word, budget int) []model.Window {
	packer := windowPacker{words: words, budget: max(budget, minWindowPieces)}
	for from := 0; from < len(words); {
		to := packer.sentenceEnd(from)
		if packer.pieces(from, to) > packer.budget {
			packer.addOverlapping(from, to)
		} else {
			to = packer.extend(from, to)
			packer.add(from, to, from, to)
		}
		from = to
	}
	return packer.windows
}

type windowPacker struct {
	words   []model.Word
	budget  int
	windows []model.Window
}

func (p *windowPacker) pieces(from, to int) int {
	return int(p.words[to-1].EndPiece - p.words[from].FirstPiece)
}

func (p *windowPacker) sentenceEnd(from int) int {
	to := from + 1
	for to < len(p.words) && !p.words[to].StartsSentence {
		to++
	}
	return to
}

// extend moves to past the following sentences that still fit.
func (p *windowPacker) extend(from, to int) int {
	for to < len(p.words) {
		next := p.sentenceEnd(to)
		if p.pieces(from, next) > p.budget {
			break
		}
		to = next
	}
	return to
}

// addOverlapping covers one long sentence with windows that share about a
// quarter of their pieces. Two thirds of that lie to the right of the last owned
// word, since a span that starts there must end within the window.
func (p *windowPacker) addOverlapping(start, end int) {
	left, right := p.budget/12, p.budget/6
	from, ownFrom := start, start
	for p.pieces(from, end) > p.budget {
		to := ownFrom + 1
		for p.pieces(from, to+1) <= p.budget {
			to++
		}
		ownTo := max(to-1, ownFrom+1)
		for ownTo > ownFrom+1 && p.pieces(ownTo, to) < right {
			ownTo--
		}
		p.add(from, to, ownFrom, ownTo)
		from, ownFrom = ownTo-1, ownTo
		for from > start && p.pieces(from-1, ownFrom) <= left {
			from--
		}
	}
	p.add(from, end, ownFrom, end)
}

func (p *windowPacker) add(from, to, ownFrom, ownTo int) {
	p.windows = append(p.windows, model.Window{From: int32(from), To: int32(to), OwnFrom: int32(ownFrom), OwnTo: int32(ownTo)})
}
