package finding

// Fix is one way to resolve a finding.
type Fix struct {
	// Title says what it does, as an editor's menu shows it: Change to "bucketName".
	Title string `json:"title"`
	// Certain says that it is no guess, and that it cannot delete, replace or give access to anything.
	// Only these are applied unasked. Such a fix comes first, and is one edit of one scalar in Pulumi.yaml.
	Certain bool `json:"certain"`
	// Exact says that it is no guess. Whether it is also certain depends on where it is.
	Exact bool `json:"-"`
	// Edits do not overlap, and each refers to the text as it was checked.
	Edits []Edit `json:"edits"`
}

// Edit replaces the text from Start up to End, which are equal for an insertion.
type Edit struct {
	File  string   `json:"file"`
	Start Position `json:"start"`
	End   Position `json:"end"`
	// Text has the file's own line endings.
	Text string `json:"text"`
}

// Replace gives the edit of some characters of the place's line, counted from the start of the place.
func (p Place) Replace(from, to int, text string) Edit {
	return Edit{p.File, Position{p.Line, p.Column + from}, Position{p.Line, p.Column + to}, text}
}

// Position counts lines and characters from 1, like Place.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}
