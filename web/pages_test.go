package web

import (
	"encoding/json"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab"
)

const (
	qasmHeader = "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n"
	pageBudget = 500_000
)

// A site is the dashboard of a lab, asked without a network.
type site struct {
	testing.TB
	lab    *lab.Lab
	routes *echo.Echo
}

func openSite(t testing.TB, dir string) site {
	l, err := lab.Open(t.Context(), lab.Config{DataDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	s := &server{caller: l, lab: l, stopping: t.Context(), hosts: knownHosts(Config{}, &net.TCPAddr{IP: net.IPv6loopback}, nil)}
	return site{t, l, s.routes()}
}

// record calls a tool and returns the record that it left, refused or not.
func (s site) record(tool string, arguments echo.Map) string {
	s.Helper()
	var receipt lab.Receipt
	if err := lab.Ask(s.Context(), s.lab, tool, arguments, &receipt); err != nil {
		receipt.ExperimentID = lab.AsError(err).ExperimentID
		if receipt.ExperimentID == "" {
			s.Fatal(err)
		}
	}
	return receipt.ExperimentID
}

// expect gets a page that must be within its budget, and have the status and the texts.
func (s site) expect(path string, status int, texts ...string) string {
	s.Helper()
	request, got := httptest.NewRequestWithContext(s.Context(), http.MethodGet, "http://localhost"+path, nil), httptest.NewRecorder()
	request.Header.Set("Accept", "text/html")
	s.routes.ServeHTTP(got, request)
	if got.Code != status || got.Body.Len() > pageBudget {
		_, content, _ := strings.Cut(got.Body.String(), "<main")
		s.Fatalf("%s: status %d, %d bytes: %.800s", path, got.Code, got.Body.Len(), content)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(got.Body.String()), text) {
			s.Errorf("%s lacks %q", path, text)
		}
	}
	return got.Body.String()
}

func TestEverySortOfRecordHasAPageWhoseLinksWork(t *testing.T) {
	s := openSite(t, t.TempDir())
	turn := qasmHeader + "input float a;\nqubit q;\nry(a) q;\n"
	links := map[string]bool{}
	var ids []string
	for _, test := range []struct {
		tool      string
		arguments echo.Map
		shows     []string
	}{
		{"run_circuit", echo.Map{"circuit": turn, "inputs": echo.Map{"a": 0}, "observables": []string{"Z"}}, []string{"Counts", "Amplitudes", "Bloch", "1.000000", "inputs.a"}},
		{"run_circuit", echo.Map{"circuit": qasmHeader + "qubit q;\nhh q;"}, []string{"INVALID_GATE", `"line":4`}},
		{"run_circuit", echo.Map{"circuit": 5, "shots": "many", "inputs": []int{1}}, []string{"INVALID_ARGUMENT", "many"}},
		{"quantum_simulate", echo.Map{"circuit": echo.Map{"num_qubits": 1, "gates": []echo.Map{{"gate_type": "H", "target": 0}}}}, []string{"Circuit diagram"}},
		{"validate_circuit", echo.Map{"circuit": turn}, []string{"Valid", "Circuit diagram"}},
		{"qca_validate_params", echo.Map{"experiment_name": "t1_measurement", "params": echo.Map{"qubit": "Q9"}}, []string{"Q9"}},
		{"qca_run_dry_run", echo.Map{"experiment_name": "t1_measurement"}, []string{"Good fit", "Residual", "µs"}},
		{"qca_run_dry_run", echo.Map{"experiment_name": "t1_measurement", "params": echo.Map{"max_delay": 10}}, []string{"Bad fit", "suggested"}},
		{"qca_run_dry_run", echo.Map{"experiment_name": "t1_measurement", "params": echo.Map{"max_delay": -1}}, []string{"max_delay"}},
		{"qca_run_dry_run", echo.Map{"experiment_name": "cz_chevron"}, []string{"Residuals"}},
		{"fit_data", echo.Map{"experiment_name": "t1_measurement", "csv": "t,p\n0,1\n1,.6\n2,.37\n3,.22\n4,.14\n5,.08\n6,.05\n7,.03\n"}, []string{"Data and fit"}},
		{"check_exercise", echo.Map{"exercise_id": "1-1-a", "circuit": qasmHeader + "qubit q;\nh q;"}, []string{"Expected", "Yours"}},
		{"check_exercise", echo.Map{"exercise_id": "1-1-a", "circuit": "?"}, []string{`"line":1`}},
		{"tune_up", echo.Map{"qubits": []string{"Q1"}}, []string{"Steps", "Rabi oscillation"}},
		{"run_sweep", echo.Map{"tool": "run_circuit", "arguments": echo.Map{"circuit": turn}, "sweep": echo.Map{"a": []int{0, 1}}}, []string{"Outcomes", "Succeeded"}},
	} {
		id := s.record(test.tool, test.arguments)
		ids = append(ids, id)
		links["/records/"+id+"/results"], links["/compare?id="+id+"&id="+id], links["/compare/measures?id="+id+"&id="+id] = true, true, true
		for _, link := range localLink.FindAllStringSubmatch(s.expect("/records/"+id, http.StatusOK, test.shows...), -1) {
			links[html.UnescapeString(link[1])] = true
		}
	}
	for link := range links {
		if got := answer(s.routes, http.MethodGet, link, ""); got.Code != http.StatusOK {
			t.Errorf("%s: status %d: %.300s", link, got.Code, got.Body)
		}
	}
	if _, err := s.lab.Prune(t.Context(), lab.PruneRequest{IDs: ids, ArraysOnly: true}); err != nil {
		t.Fatal(err)
	}
	for _, id := range ids {
		s.expect("/records/"+id, http.StatusOK)
	}
	s.expect("/records/"+ids[0], http.StatusOK, "Counts")
	s.expect("/records/"+ids[6], http.StatusOK, "have been pruned")
}

func TestARunStoppedWhileBeingStoredHasFindings(t *testing.T) {
	stopped := lab.Record{Failure: &lab.Failure{Code: "CANCELLED"}, Results: json.RawMessage(`{"warnings":["never measures"]}`)}
	if _, err := stopped.Report(); err != nil {
		t.Error(err)
	}
}

var localLink = regexp.MustCompile(`(?:href|src|data-load)="(/[^"#]*)`)

func TestEveryExampleExperimentAndLessonOpens(t *testing.T) {
	s := openSite(t, t.TempDir())
	for _, e := range examples() {
		s.expect("/workbench?example="+e.Name, http.StatusOK, e.Source)
		draft, err := s.lab.ViewDraft(t.Context(), e.Source, nil, -1)
		if err != nil || draft.State == nil && e.Name != "wide-ghz" || len(draft.Diagnostics) > 0 {
			t.Errorf("the example %s: %+v, %v", e.Name, draft, err)
		}
	}
	for _, e := range experiments.Catalogue() {
		s.expect("/workbench/"+e.Name, http.StatusOK, "params."+e.Parameters[0].Name)
	}
	progress, err := s.lab.Progress(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range progress.Lessons {
		if page := s.expect("/learn/"+lesson.LessonID, http.StatusOK, lesson.Title); strings.Contains(page, "style=") || strings.Contains(page, "HTML omitted") {
			t.Errorf("lesson %s has markup that a page cannot show", lesson.LessonID)
		}
	}
}

func TestExamplesGiveWhatTheyPromise(t *testing.T) {
	s := openSite(t, t.TempDir())
	promised := map[string]string{"grover": "101", "phase-estimation": "011", "bernstein-vazirani": "1011", "repeat-until-success": "0"}
	for _, e := range examples() {
		var reply lab.CircuitReply
		err := lab.Ask(t.Context(), s.lab, "run_circuit", echo.Map{"circuit": e.Source, "shots": 1000, "seed": 1}, &reply)
		if outcome, ok := promised[e.Name]; err != nil || ok && reply.Counts[outcome] < 900 {
			t.Errorf("%s: %+v, %v", e.Name, reply.CircuitResults, err)
		}
	}
}

func TestBadAddressesAreExplained(t *testing.T) {
	s := openSite(t, t.TempDir())
	s.expect("/records/none", http.StatusNotFound, "record 'none' not found")
	s.expect("/workbench/none", http.StatusNotFound, "no experiment named")
	s.expect("/workbench?example=none", http.StatusNotFound, "no example named")
	s.expect("/learn/9-99", http.StatusNotFound, "unknown lesson")
	s.expect("/device?version=7", http.StatusNotFound, "version 7 not found")
	s.expect("/device?version=x", http.StatusBadRequest, "not a whole number")
	s.expect("/device?target=Q99&value=x", http.StatusOK, "Qubit frequency of Q0")
	s.expect("/history?since=soon", http.StatusOK, "'soon' is not a time")
	s.expect("/compare?id=one", http.StatusOK, "Choose records")
	s.expect("/compare?"+strings.Repeat("id=a&", 13), http.StatusBadRequest, "2 to 12")
	s.expect("/assets/1/js/../../pages.go", http.StatusNotFound)
}

func TestHistoryPagesKeepTheirFilters(t *testing.T) {
	s := openSite(t, t.TempDir())
	const tag = "a&b c"
	var first string
	for i := range historyPageSize + 1 {
		if id := s.record("validate_circuit", echo.Map{"circuit": "qubit q;", "tags": []string{tag}}); i == 0 {
			first = id
			s.record("validate_circuit", echo.Map{"circuit": "qubit q;"})
		}
	}
	older := regexp.MustCompile(`rel="next" href="([^"]*)`).FindStringSubmatch(s.expect("/history?tag="+url.QueryEscape(tag), http.StatusOK))
	if last := s.expect(html.UnescapeString(older[1]), http.StatusOK, first, "Newest"); strings.Count(last, `name="id"`) != 1 {
		t.Errorf("the last page should hold one record:\n%s", last)
	}
}

// longProgram has a line for each gate.
func longProgram(qubits, gates int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%squbit[%d] q;\n", qasmHeader, qubits)
	for i := range gates / 2 {
		fmt.Fprintf(&text, "rx(0.%d) q[%d];\ncx q[%[2]d], q[%d];\n", i, i%qubits, (i+1)%qubits)
	}
	return text.String()
}

func TestLargeRecordsAreSummarised(t *testing.T) {
	s := openSite(t, t.TempDir())
	source := longProgram(4, 30_000)
	long := s.record("run_circuit", echo.Map{"circuit": source, "notes": strings.Repeat("<", 1<<20)})
	s.expect("/records/"+long, http.StatusOK, "Only the start of the circuit is drawn", "of 30,003", "too long to edit")
	s.expect("/workbench?from="+long, http.StatusRequestEntityTooLarge, "too long to edit")
	late := s.record("validate_circuit", echo.Map{"circuit": source + "oops q[0];\n"})
	s.expect("/records/"+late, http.StatusOK, "oops q[0];", "to 30,004 of")
	s.expect("/compare?id="+long+"&id="+late, http.StatusOK, "+oops q[0];")
	looped := s.record("run_circuit", echo.Map{"circuit": qasmHeader + "qubit q;\nfor int i in [0:50000] { h q; }\n"})
	s.expect("/records/"+looped, http.StatusOK, "Draw the circuit")
	s.expect("/records/"+looped+"/diagram", http.StatusOK, "Only the start")
	wide := s.record("run_circuit", echo.Map{"circuit": qasmHeader + "qubit[17] q;\nh q;\n"})
	s.expect("/records/"+wide, http.StatusOK, "The 32 most frequent", "Draw the state")
	s.expect("/records/"+wide+"/state", http.StatusOK, "The 32 largest of 131072", "q[16]")
}

func TestARangeIsShownAsItIsTyped(t *testing.T) {
	const axes = `{"a":[{"points":"21","start":0,"stop":"pi"}],"b":["Q0","Q1"],"c":[]}`
	if got, want := fmt.Sprint(factsOf(json.RawMessage(axes))), "[{a 0:pi:21} {b Q0, Q1}]"; got != want {
		t.Errorf("a record shows %s, want %s", got, want)
	}
	if got, want := assignments(json.RawMessage(axes)), `a=0:pi:21, b=["Q0","Q1"], c=[]`; got != want {
		t.Errorf("a form holds %s, want %s", got, want)
	}
}

func TestFactsFlattenInnerObjects(t *testing.T) {
	got := factsOf(json.RawMessage(`{"b":{"y":[1,2],"x":"text"},"a":9007199254740991,"c":[1,2,3,4,5,6,7]}`))
	if want := "[{a 9007199254740991} {b.x text} {b.y 1, 2} {c 7 values, 1 to 7}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
