package encoder

import "spanstream/model/tensor"

// Word is a range of the ids that ForwardWords is given.
type Word struct {
	From, To int
	// Minor is a word such as "the", which Tuning.ContentLayers skip.
	Minor bool
}

// ForwardWords is Forward with a row for each of words, which are in the order of ids: the mean of its pieces'.
//
// With Tuning.WordLayers the mean is taken early. The lower layers have by then put a word together
// from its pieces, so the top ones lose little by reading it once, and have a quarter fewer rows.
// Tuning.ContentLayers halve the rows again. A minor word keeps the vector that it had below them.
func (e *Encoder) ForwardWords(s *tensor.Scope, ids []int64, sequences tensor.Ragged, words []Word) *tensor.Tensor {
	firstWord, firstContent := len(e.layers)-e.wordLayers, len(e.layers)-e.contentLayers
	x := e.forward(s, ids, sequences, firstWord, (*linear).forward)
	if e.wordLayers == 0 {
		return s.MeanRuns(x, runsOf(words))
	}
	words, sequences, rows := withSpecials(words, sequences)
	x = e.forwardLayers(s, e.layers[firstWord:firstContent], s.MeanRuns(x, runsOf(words)), sequences, (*linear).forward)
	if e.contentLayers > 0 {
		kept, shortened, places := withoutMinor(words, sequences)
		x = s.Concat(0, x, e.forwardLayers(s, e.layers[firstContent:], s.Rows(x, s.FromInts(kept)), shortened, (*linear).forward))
		for i, row := range rows {
			rows[i] = places[row]
		}
	}
	return s.Rows(x, s.FromInts(rows))
}

func runsOf(words []Word) [][2]int {
	runs := make([][2]int, len(words))
	for i, word := range words {
		runs[i] = [2]int{word.From, word.To}
	}
	return runs
}

// withSpecials puts each sequence's first and last piece around its words, since attention rests on those
// when it has nothing to read. rows are the words' places in all.
func withSpecials(words []Word, sequences tensor.Ragged) (all []Word, merged tensor.Ragged, rows []int64) {
	lengths := make([]int, len(sequences.Lengths))
	for i, start := range sequences.Starts {
		first, end := len(all), start+sequences.Lengths[i]
		all = append(all, Word{From: start, To: start + 1})
		for ; len(words) > 0 && words[0].From < end; words = words[1:] {
			rows, all = append(rows, int64(len(all))), append(all, words[0])
		}
		all = append(all, Word{From: end - 1, To: end})
		lengths[i] = len(all) - first
	}
	return all, tensor.NewRagged(lengths), rows
}

// withoutMinor returns the rows of the other words. places says where each word's last vector is, once those rows follow all of words.
func withoutMinor(words []Word, sequences tensor.Ragged) (kept []int64, shortened tensor.Ragged, places []int64) {
	lengths, places := make([]int, len(sequences.Lengths)), make([]int64, len(words))
	for i, start := range sequences.Starts {
		for row := start; row < start+sequences.Lengths[i]; row++ {
			places[row] = int64(row)
			if !words[row].Minor {
				places[row], kept = int64(len(words)+len(kept)), append(kept, int64(row))
				lengths[i]++
			}
		}
	}
	return kept, tensor.NewRagged(lengths), places
}
