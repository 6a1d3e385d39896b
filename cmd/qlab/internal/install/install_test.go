package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var command = []string{"/opt/qlab", "mcp"}

func scratchMachine(t *testing.T, system string, env map[string]string) (m Machine, root string) {
	root = t.TempDir()
	getenv := func(name string) string {
		if env[name] == "" {
			return ""
		}
		return filepath.Join(root, env[name])
	}
	return Machine{OS: system, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Getenv: getenv}, root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	raw, err := os.ReadFile(path)
	must(t, err)
	return string(raw)
}

func install(t *testing.T, m Machine, client string, scope Scope) Change {
	t.Helper()
	change, err := m.Install(client, scope, command)
	must(t, err)
	must(t, change.Apply())
	return change
}

func uninstall(t *testing.T, m Machine, client string, scope Scope) int {
	t.Helper()
	changes, err := m.Uninstall(client, scope)
	must(t, err)
	for _, change := range changes {
		must(t, change.Apply())
	}
	return len(changes)
}

func TestEveryClientOnEverySystem(t *testing.T) {
	const common = `{"mcpServers":{"qlab":{"command":"/opt/qlab","args":["mcp"]}}}`
	settings := map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"}
	for system, dir := range settings {
		for _, c := range []struct{ client, global, project, content string }{
			{"claude-code", ".claude.json", ".mcp.json", common},
			{"claude-desktop", dir + "/Claude/claude_desktop_config.json", "", common},
			{"codex", ".codex/config.toml", ".codex/config.toml", `[mcp_servers.qlab]command="/opt/qlab"args=["mcp"]`},
			{"cursor", ".cursor/mcp.json", ".cursor/mcp.json", common},
			{"gemini", ".gemini/settings.json", ".gemini/settings.json", common},
			{"opencode", ".config/opencode/opencode.json", "opencode.json", `{"mcp":{"qlab":{"type":"local","command":["/opt/qlab","mcp"],"enabled":true}}}`},
			{"vscode", dir + "/Code/User/mcp.json", ".vscode/mcp.json", `{"servers":{"qlab":{"type":"stdio","command":"/opt/qlab","args":["mcp"]}}}`},
		} {
			m, _ := scratchMachine(t, system, nil)
			paths := map[Scope]string{Global: filepath.Join(m.Home, c.global)}
			if c.project != "" {
				paths[Project] = filepath.Join(m.Project, c.project)
			}
			for scope, path := range paths {
				if uninstall(t, m, c.client, scope) != 0 {
					t.Errorf("%s: uninstalled before it was installed", path)
				}
				install(t, m, c.client, scope)
				if got := strings.Join(strings.Fields(readFile(t, path)), ""); got != c.content {
					t.Errorf("%s holds %s, want %s", path, got, c.content)
				}
				if install(t, m, c.client, scope).Needed() {
					t.Errorf("%s: a second install changed it", path)
				}
				uninstall(t, m, c.client, scope)
				if strings.Contains(readFile(t, path), "qlab") {
					t.Errorf("%s still names qlab", path)
				}
			}
		}
	}
}

func TestWhichFileIsEdited(t *testing.T) {
	const packaged = "home/AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	for _, c := range []struct {
		client, system string
		env, files     map[string]string
		want           string
	}{
		{"codex", "linux", map[string]string{"CODEX_HOME": "x"}, nil, "x/config.toml"},
		{"claude-code", "darwin", map[string]string{"CLAUDE_CONFIG_DIR": "x"}, nil, "x/.claude.json"},
		{"vscode", "linux", map[string]string{"XDG_CONFIG_HOME": "x"}, nil, "x/Code/User/mcp.json"},
		{"vscode", "windows", map[string]string{"APPDATA": "x"}, nil, "x/Code/User/mcp.json"},
		{"claude-desktop", "windows", nil, map[string]string{packaged: "{}", "home/AppData/Roaming/Claude/claude_desktop_config.json": "{}"}, packaged},
		{"opencode", "linux", nil, map[string]string{"home/.config/opencode/opencode.jsonc": ""}, "home/.config/opencode/opencode.jsonc"},
		{"opencode", "linux", nil, map[string]string{
			"home/.config/opencode/opencode.json":  "{}",
			"home/.config/opencode/opencode.jsonc": `{"mcp": {"qlab": {}}}`,
		}, "home/.config/opencode/opencode.jsonc"},
	} {
		m, root := scratchMachine(t, c.system, c.env)
		for name, text := range c.files {
			writeFile(t, filepath.Join(root, name), text)
		}
		if got := install(t, m, c.client, Global).Path; got != filepath.Join(root, c.want) {
			t.Errorf("%s on %s: edited %s, want %s", c.client, c.system, got, c.want)
		}
	}
}

func TestRefusedFilesAreLeftUntouched(t *testing.T) {
	for _, c := range []struct{ client, text, want string }{
		{"cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", "not valid JSON at line 3, column 3"},
		{"cursor", `[]`, "should hold a JSON object"},
		{"cursor", `{"mcpServers": []}`, `"mcpServers" should hold servers by name`},
		{"cursor", "\xff\xfe{\x00}\x00", "save it as UTF-8"},
		{"cursor", `{"mcpServers": {"qlab": {"url": "http://127.0.0.1:8000/mcp"}}}`, "run `qlab uninstall cursor` first"},
		{"codex", "a = 1\nmodel = o3\n", "not valid TOML at line 2"},
		{"codex", "[[mcp_servers]]\n", "should hold servers by name"},
		{"codex", "[mcp_servers]\nqlab = 1\n", "change mcp_servers.qlab by hand"},
	} {
		m, _ := scratchMachine(t, "linux", nil)
		_, paths, _ := m.locate(c.client, Project)
		writeFile(t, paths[0], c.text)
		_, err := m.Install(c.client, Project, command)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), paths[0]) {
			t.Errorf("%q: got %v, want the path and %q", c.text, err, c.want)
		}
		if readFile(t, paths[0]) != c.text {
			t.Errorf("%q was changed", c.text)
		}
	}
}

func TestUnknownClientAndScope(t *testing.T) {
	m, _ := scratchMachine(t, "linux", nil)
	if _, err := m.Install("emacs", Global, command); err == nil || !strings.Contains(err.Error(), "claude-code, claude-desktop") {
		t.Errorf("got %v, want the list of clients", err)
	}
	if _, err := m.Install("claude-desktop", Project, command); err == nil || !strings.Contains(err.Error(), "--scope global") {
		t.Errorf("got %v, want the scope to use", err)
	}
}

func TestASaveByTheClientIsNotOverwritten(t *testing.T) {
	m, _ := scratchMachine(t, "linux", nil)
	change, err := m.Install("claude-code", Global, command)
	must(t, err)
	writeFile(t, change.Path, `{"theme": "dark"}`)
	if err := change.Apply(); err == nil || readFile(t, change.Path) != `{"theme": "dark"}` {
		t.Errorf("got %v and %s", err, readFile(t, change.Path))
	}
}

func TestDiffShowsOnlyWhatChanges(t *testing.T) {
	change := Change{Before: []byte("secret\r\nold\r\nend"), After: []byte("secret\r\nnew\r\nmore\r\nend")}
	if got, want := change.Diff(), "- old\n+ new\n+ more\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInstallSaysWhenTheFolderMustBeTrusted(t *testing.T) {
	m, _ := scratchMachine(t, "linux", nil)
	for _, test := range []struct {
		client string
		scope  Scope
		want   bool
	}{{"gemini", Global, true}, {"gemini", Project, true}, {"codex", Project, true}, {"codex", Global, false}, {"cursor", Project, false}} {
		note := install(t, m, test.client, test.scope).Note
		if strings.Contains(note, "trust") != test.want {
			t.Errorf("%s in scope %d: %q", test.client, test.scope, note)
		}
	}
}
