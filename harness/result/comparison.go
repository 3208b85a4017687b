package result

// A Comparison describes results that were made elsewhere.
type Comparison struct {
	Files []string `json:"files"`
	// Before and After name the arms as the files do.
	Before string `json:"before"`
	After  string `json:"after"`
	Tasks  int    `json:"tasks"`
	// DroppedCells counts the pairs of task and model that lack an arm.
	DroppedCells int `json:"dropped_cells"`
	// Method says how the interval was made, as a sentence.
	Method string  `json:"method"`
	PassK  []PassK `json:"pass_k,omitempty"`
}

// PassK is the chance that all of K tries at a task pass, over the cells that have K trials in both arms.
type PassK struct {
	K      int     `json:"k"`
	Cells  int     `json:"cells"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}
