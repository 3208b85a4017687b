package library

import (
	"cmp"
	"strconv"
)

// An Answer is true, false or unknown.
type Answer string

// The answers.
const (
	True    Answer = "true"
	False   Answer = "false"
	Unknown Answer = "unknown"
)

// A Judgement is an answer, with a reason or the line that shows it.
type Judgement struct {
	Is     Answer `json:"is"`
	Reason string `json:"reason"`
	// At is a file of the skill and a line, as in SKILL.md:12.
	At       string `json:"at,omitempty"`
	ByAuthor bool   `json:"by_author,omitempty"`
}

// or fills in a judgement that nothing showed.
func (j Judgement) or(is Answer, reason string) Judgement {
	return cmp.Or(j, Judgement{Is: is, Reason: reason})
}

// A Need is a system, variable, program or server that a skill names.
type Need struct {
	Name string `json:"name"`
	// Or lists what would do as well.
	Or []string `json:"or,omitempty"`
	// Required means that the skill is of no use without it. Otherwise some part of the skill uses it.
	Required bool   `json:"required"`
	At       string `json:"at"`
}

// Needs are what a skill takes to run.
type Needs struct {
	Systems         []Need    `json:"systems,omitempty"`
	Variables       []Need    `json:"variables,omitempty"`
	Programs        []Need    `json:"programs,omitempty"`
	Servers         []Need    `json:"mcp_servers,omitempty"`
	WritesWorkspace Judgement `json:"writes_workspace"`
	WritesSystem    Judgement `json:"writes_system"`
	Privilege       Judgement `json:"privilege"`
	Network         Judgement `json:"network"`
}

// Quality is whether a skill is well made.
type Quality struct {
	OnePurpose        Judgement `json:"one_purpose"`
	ReferencesPresent Judgement `json:"references_present"`
	Actionable        Judgement `json:"actionable"`
}

// Checking is whether a skill can be tested without a person.
type Checking struct {
	Checkable    Judgement `json:"checkable"`
	Reproducible Judgement `json:"reproducible"`
	CheapTasks   Judgement `json:"cheap_tasks"`
}

// A Profile is what a skill's files say of it, on any machine.
type Profile struct {
	// Name is the frontmatter's, or else the folder's. Several skills may share one.
	Name        string `json:"name"`
	Description string `json:"description"`
	// Unreadable says why there is no more to the profile.
	Unreadable string   `json:"unreadable,omitempty"`
	Needs      Needs    `json:"needs,omitzero"`
	Quality    Quality  `json:"quality,omitzero"`
	Checking   Checking `json:"checking,omitzero"`
	LintErrors int      `json:"lint_errors"`
	HasTasks   bool     `json:"has_tasks"`
	// Unloadable says why some host would skip the skill, or hide it from the model.
	Unloadable string `json:"unloadable,omitempty"`
	// Author is the model that has judged the skill as it is now.
	Author string `json:"author,omitempty"`
}

// A Skill is one entry of a library.
type Skill struct {
	// Path has slashes, is relative to the library, and identifies the skill.
	Path string `json:"path"`
	// Digest identifies the contents of its files.
	Digest string `json:"digest"`
	Profile
	// Runs is whether it can run on the library's Machine.
	Runs Judgement `json:"runs_here"`
	// CopyOf is the path of a skill with nearly the same text.
	CopyOf string `json:"near_copy_of,omitempty"`

	id     int64
	stamp  string
	sketch sketch
}

// CanRun reports whether nothing is known to keep the skill from running here.
func (s Skill) CanRun() bool { return s.Runs.Is != False }

func place(file string, line int) string { return file + ":" + strconv.Itoa(line) }
