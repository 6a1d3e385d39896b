package challenge

import (
	"regexp"
	"slices"
	"strings"
)

// healthy is the diagnosis of a device with no fault.
const healthy = "none"

type diagnosis struct {
	name, meaning string
	words         *regexp.Regexp
}

// diagnoses are in the order that a clause is matched: a defect also moves the
// frequency, so a clause that has both words means the defect.
var diagnoses = []diagnosis{
	{"dead", "it does not respond at all", regexp.MustCompile(`\b(dead|unresponsive)\b`)},
	{"defect", "its frequency moved and its T1 fell", regexp.MustCompile(`\b(defect|tls)\b`)},
	{"beating", "it has two frequencies", regexp.MustCompile(`\b(beating|parity)\b`)},
	{"readout", "its resonator or readout line changed", regexp.MustCompile(`\b(readout|resonator)`)},
	{"drive", "its drive's strength changed", regexp.MustCompile(`\b(drive|pi_amplitude)\b`)},
	{"frequency", "only its frequency moved", regexp.MustCompile(`\b(frequency|qubit_freq)\b`)},
}

var (
	clauseEnds = regexp.MustCompile(`[;\n]|\.(\s|$)`)
	qubitWords = regexp.MustCompile(`\bq\d+\b`)
	// A phrase that clears a qubit, or rules a fault out, blames nothing.
	denials      = regexp.MustCompile(`\b(not|no|none|nothing|healthy|fine|ok|unchanged)\b`)
	healthyWords = regexp.MustCompile(`\b(none|nothing|healthy|fine|ok|no faults?)\b`)
)

// howToDiagnose is the same for every challenge, so that it gives no hint.
func howToDiagnose() string {
	var choices []string
	for _, d := range diagnoses {
		choices = append(choices, d.name+" ("+d.meaning+")")
	}
	return `Give finish_challenge a diagnosis: "none", or the qubit and one word, such as "Q7: drive". The words are ` +
		strings.Join(choices, ", ") + ". A diagnosis counts only for qubits that you measured."
}

// claimsIn reads a diagnosis as claims such as "Q2: dead", or as the one claim
// "none". Each clause blames the qubits that it names, if it has a fault's word.
func claimsIn(text string) (claims []string) {
	text = strings.ToLower(text)
	for _, clause := range clauseEnds.Split(text, -1) {
		clause = strings.Join(slices.DeleteFunc(strings.Split(clause, ","), denials.MatchString), ",")
		i := slices.IndexFunc(diagnoses, func(d diagnosis) bool { return d.words.MatchString(clause) })
		if i < 0 {
			continue
		}
		for _, qubit := range qubitWords.FindAllString(clause, -1) {
			claims = append(claims, strings.ToUpper(qubit)+": "+diagnoses[i].name)
		}
	}
	if len(claims) == 0 && healthyWords.MatchString(text) {
		return []string{healthy}
	}
	slices.Sort(claims)
	return slices.Compact(claims)
}

// Answer is the right diagnosis, or empty if none is asked for.
func (in *Instance) Answer() string {
	if in.diagnosis == "" || in.diagnosis == healthy {
		return in.diagnosis
	}
	return qubitName(in.chosen) + ": " + in.diagnosis
}
