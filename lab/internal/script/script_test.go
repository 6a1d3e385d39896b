package script

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func folderOf(t *testing.T, files map[string]string) *Folder {
	t.Helper()
	if err := exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 9))").Run(); err != nil {
		t.Skip("experiment scripts need python3, version 3.9 or later")
	}
	dir := filepath.Join(t.TempDir(), "my lab's scripts")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	f, err := Open(dir, "python3", 0)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func list(t *testing.T, f *Folder) Catalogue {
	t.Helper()
	found, err := f.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestSchemasAreReadWithoutRunningAnything(t *testing.T) {
	const explode = "raise SystemExit('it ran')\n"
	f := folderOf(t, map[string]string{
		"json.py": explode, "_private.py": "def hidden(a: int) -> dict: ...",
		"all.py": "\uFEFF" + explode + `def _helper(): ...
def scan(a: int, b: t.Annotated[float, (-1, float("inf"))] = -0.5, c=3, *, d: Optional[List[int]] = [1],
         e: Annotated[int, (1, 5)] = 9, f: bool | None = None, g: Literal["x"] = "x", h: float = math.pi) -> Dict[str, Any]:
    """Scan.

    Args:
        a (int): How many
    """
def second(a: int) -> dict: ...
`,
		"broken.py": "def fine(a: int) -> dict:\n\n    x = = 1\n", "plain.py": "\ndef plain(a: int): ...",
		"twin.py": "def scan(a: int) -> dict: ...", "untyped.py": "def untyped(\n  a,\n) -> dict: ...",
		"named.py": "LOW = 1\ndef named(a: Annotated[int, (LOW, 5)]) -> dict: ...", "wrong_fit.py": "QLAB_FIT = 'rabi'\ndef w(a: int) -> dict: ...",
		"latin.py": "x = 1\n\n\n# caf\xe9\n", "uses.py": "import _driver", "_driver.py": "x = 1\ndef (\n",
	})
	found := list(t, f)
	if len(found.Scripts) != 1 || found.Scripts[0].Description != "Scan." {
		t.Fatalf("found %+v", found)
	}
	var got []string
	for _, p := range found.Scripts[0].Parameters {
		got = append(got, fmt.Sprintf("%s %s %v %.2g %t %s", p.Name, p.Type, p.Default, p.Range, p.Required, p.Description))
	}
	for _, p := range found.Problems {
		got = append(got, p.String())
	}
	for i, want := range []string{
		"a int <nil> [] true How many", "b float -0.5 [-1 1.8e+308] false", "d list [1] [] false", "e int <nil> [1 5] false",
		"f bool <nil> [] false", `g str x [] false One of ["x"]`, "h float <nil> [] false",
		"_driver.py:2: syntax error", "broken.py:3: syntax error", "latin.py:4: the text is not UTF-8", "named.py:2: parameter a: the bound LOW is not a plain number",
		"plain.py:2: its first public function, plain, must be marked -> dict", "untyped.py:2: parameter a: it needs a type",
		`twin.py: the experiment "scan" is already defined in all.py`, `wrong_fit.py: there is no experiment "rabi"`,
	} {
		if i >= len(got) || !strings.HasPrefix(got[i], want) {
			t.Fatalf("line %d should begin %q:\n%s", i, want, strings.Join(got, "\n"))
		}
	}
}

func TestChoicesAreEnforcedAndTheTargetIsNamed(t *testing.T) {
	found := list(t, folderOf(t, map[string]string{
		"a.py": `def scan(qubit: int = 3, mode: Optional[Literal["fast", "slow"]] = None, port: Literal[1, 2] = 1) -> dict: ...`,
		"b.py": `def cz_chevron(qubit: str = "q12", partner: str = "Q7") -> dict: ...`,
		"c.py": `def t1_measurement(max_delay: float = 5) -> dict: ...`,
	}))
	for i, want := range []string{"Q3", "Q7-Q12", ""} {
		if v := found.Scripts[i].Validate(nil); v.Target != want || len(v.Errors) > 0 {
			t.Errorf("%s: %+v, want the target %q", found.Scripts[i].Name, v, want)
		}
	}
	scan := found.Scripts[0]
	right, wrong := scan.Validate(map[string]any{"mode": "slow", "port": 2.0}), scan.Validate(map[string]any{"mode": "Slow", "port": 3})
	if len(right.Errors) > 0 || len(wrong.Errors) != 2 || wrong.Errors[0].Message != `mode must be one of ["fast","slow"]` {
		t.Errorf("got %v and %v", right.Errors, wrong.Errors)
	}
}

var importing = map[string]string{
	"__init__.py": "from .main import main", "drivers/__init__.py": "", "drivers/awg.py": "from ..units import GAIN",
	"units.py": "GAIN = 2\ndef scaled(x): ...", "flat.py": "NAME = 'flat'", "other.py": "def other(a: int) -> dict: ...",
	"main.py": `import pathlib
async def main(x: float = 1.0, qubit: str = "q3") -> dict:
    pathlib.Path("flat.py").write_text("NAME = 'edited during the run'")
    import flat
    from .drivers import awg
    print("é")
    return {"status": "success", "data": {"seen": [repr(x * awg.GAIN), flat.NAME, qubit], "gap": [1, float("nan")]}}
`,
}

func requestFor(s Script) Request {
	params, _ := json.Marshal(s.Validate(nil).Params)
	return Request{ID: "r", Name: s.Name, Digest: s.Digest(), Params: params}
}

func TestARunUsesExactlyTheTextThatWasApproved(t *testing.T) {
	f := folderOf(t, importing)
	found := list(t, f)
	s, _ := found.Find("main")
	covered := slices.Sorted(maps.Keys(s.Files))
	if want := []string{"__init__.py", "drivers/__init__.py", "drivers/awg.py", "flat.py", "main.py", "units.py"}; !slices.Equal(covered, want) || len(found.Problems) > 0 {
		t.Errorf("the approval covers %v, and the problems are %v", covered, found.Problems)
	}
	var log Log
	returned, err := f.Run(t.Context(), requestFor(s), &log)
	if want := `{"seen": ["2.0", "flat", "q3"], "gap": [1, null]}`; err != nil || !strings.Contains(string(returned), want) || strings.TrimSpace(log.String()) != "é" {
		t.Errorf("it returned %s and printed %q: %v", returned, log.String(), err)
	}
	if _, err := f.Run(t.Context(), requestFor(s), &log); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("after the edit: %v", err)
	}
	if now, _ := list(t, f).Find("main"); now.Digest() == s.Digest() {
		t.Error("the list does not show the edit")
	}
}

func TestAWorkerStartsOnceWhateverTheNetworkDoes(t *testing.T) {
	for _, fault := range []string{"loses the answer", "delivers it twice"} {
		f := folderOf(t, map[string]string{"a.py": "def a() -> dict:\n    open('runs', 'a').write('x')\n    print('log')\n    return {'status': 'success'}"})
		worker := NewWorker(f, time.Minute)
		remote := &Remote{MaxSilence: time.Minute, Send: func(_ context.Context, _ string, message []byte) ([]byte, error) {
			answer := worker.Answer(t.Context(), message)
			switch {
			case !bytes.Contains(message, []byte(`"start"`)):
			case fault == "loses the answer":
				return nil, errors.New("lost")
			default:
				worker.running.Wait()
				worker.Answer(t.Context(), message)
			}
			return answer, nil
		}}
		var log Log
		returned, err := remote.Run(t.Context(), requestFor(list(t, f).Scripts[0]), &log)
		worker.running.Wait()
		if runs, _ := os.ReadFile(filepath.Join(f.dir, "runs")); err != nil || string(runs) != "x" || strings.TrimSpace(log.String()) != "log" {
			t.Errorf("the network %s: runs %q, log %q, result %s: %v", fault, runs, log.String(), returned, err)
		}
	}
}
