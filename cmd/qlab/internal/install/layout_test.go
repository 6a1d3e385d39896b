package install

import (
	"cmp"
	"strings"
	"testing"
)

// A layout is a settings file before installing, after it, and after
// uninstalling, which is as it was before unless given.
type layout struct{ name, before, installed, uninstalled string }

var jsonLayouts = []layout{
	{
		"tabs and comments",
		"// mine\n{\n\t\"z\": 1.50,\n\t\"mcpServers\": {\n\t\t\"b\": {} // keep\n\t\t/* \"c\": {} */\n\t},\n\t\"a\": \"\\u00e9\"\n}\n// end",
		"// mine\n{\n\t\"z\": 1.50,\n\t\"mcpServers\": {\n\t\t\"b\": {}, // keep\n\t\t/* \"c\": {} */\n\t\t\"qlab\": {\n\t\t\t\"command\": \"/opt/qlab\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t}\n\t},\n\t\"a\": \"\\u00e9\"\n}\n// end",
		"",
	},
	{
		"trailing commas",
		"{\n    \"mcpServers\": {\n        \"b\": {},\n    },\n}\n",
		"{\n    \"mcpServers\": {\n        \"b\": {},\n        \"qlab\": {\n            \"command\": \"/opt/qlab\",\n            \"args\": [\"mcp\"]\n        },\n    },\n}\n",
		"",
	},
	{
		"one line",
		`{"mcpServers":{"b":{}},"n":1e999}`,
		`{"mcpServers":{"b":{}, "qlab": {"command": "/opt/qlab", "args": ["mcp"]}},"n":1e999}`,
		"",
	},
	{
		"no section",
		"{\n  \"theme\": \"dark\"\n}\n",
		"{\n  \"theme\": \"dark\",\n  \"mcpServers\": {\n    \"qlab\": {\n      \"command\": \"/opt/qlab\",\n      \"args\": [\"mcp\"]\n    }\n  }\n}\n",
		"{\n  \"theme\": \"dark\",\n  \"mcpServers\": {}\n}\n",
	},
	{
		"only a comment in the section",
		"{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n",
		"{\n  \"mcpServers\": {\n    // none yet\n    \"qlab\": {\n      \"command\": \"/opt/qlab\",\n      \"args\": [\"mcp\"]\n    }\n  }\n}\n",
		"",
	},
	{
		"only a comment in the file",
		"// later\n",
		"// later\n{\n  \"mcpServers\": {\n    \"qlab\": {\n      \"command\": \"/opt/qlab\",\n      \"args\": [\"mcp\"]\n    }\n  }\n}\n",
		"// later\n{\n  \"mcpServers\": {}\n}\n",
	},
	{
		"null section",
		`{"mcpServers": null}`,
		`{"mcpServers": {"qlab": {"command": "/opt/qlab", "args": ["mcp"]}}}`,
		`{"mcpServers": {}}`,
	},
	{
		"an older entry with the user's own settings",
		"{\n \"mcpServers\": {\n  \"qlab\": {\"command\": \"old\" /* moved */, \"env\": {\"A\": \"1\"}},\n  // next\n  \"b\": {}\n }\n}",
		"{\n \"mcpServers\": {\n  \"qlab\": {\"command\": \"/opt/qlab\" /* moved */, \"env\": {\"A\": \"1\"}, \"args\": [\"mcp\"]},\n  // next\n  \"b\": {}\n }\n}",
		"{\n \"mcpServers\": {\n  // next\n  \"b\": {}\n }\n}",
	},
	{
		"the entry twice",
		`{"mcpServers": {"qlab": 1, "qlab": {"args": [ "mcp" ]}}}`,
		`{"mcpServers": {"qlab": 1, "qlab": {"args": [ "mcp" ], "command": "/opt/qlab"}}}`,
		`{"mcpServers": {}}`,
	},
}

const tomlEntry = "[mcp_servers.qlab]\ncommand = \"/opt/qlab\"\nargs = [\"mcp\"]"

var tomlLayouts = []layout{
	{"other tables", "# mine\nx = nan\n\n[mcp_servers.b]\ncommand = 'b'\n", "# mine\nx = nan\n\n[mcp_servers.b]\ncommand = 'b'\n\n" + tomlEntry + "\n", ""},
	{"no last newline", "a = 1\nb = 2 # two", "a = 1\nb = 2 # two\n\n" + tomlEntry, ""},
	{"a header inside a string", "a = '''\n[mcp_servers.qlab]\n'''\n", "a = '''\n[mcp_servers.qlab]\n'''\n\n" + tomlEntry + "\n", ""},
	{
		"an older entry with the user's own settings",
		"a = 1\n\n[ mcp_servers.\"qlab\" ] # lab\n  args = [\n    'old',\n  ] # why\n  cwd = '/'\n\n[mcp_servers.qlab.env]\nA = '1'\n\n# next\n[b]\n",
		"a = 1\n\n[ mcp_servers.\"qlab\" ] # lab\n  args = [\"mcp\"] # why\n  cwd = '/'\n  command = \"/opt/qlab\"\n\n[mcp_servers.qlab.env]\nA = '1'\n\n# next\n[b]\n",
		"a = 1\n\n# next\n[b]\n",
	},
	{
		"dotted keys",
		"[mcp_servers]\nqlab.command = 'old'\nb.command = 'b'\n",
		"[mcp_servers]\nqlab.command = \"/opt/qlab\"\nqlab.args = [\"mcp\"]\nb.command = 'b'\n",
		"[mcp_servers]\nb.command = 'b'\n",
	},
	{
		"an inline entry",
		"[mcp_servers]\nqlab = { command = 'old' }\n",
		"[mcp_servers]\nqlab = { args = [\"mcp\"], command = \"/opt/qlab\" }\n",
		"[mcp_servers]\n",
	},
	{
		"an inline section",
		"mcp_servers = { b = { command = 'b' } }\n",
		"mcp_servers = { qlab.args = [\"mcp\"], qlab.command = \"/opt/qlab\", b = { command = 'b' } }\n",
		"",
	},
}

func TestOnlyTheEntryChanges(t *testing.T) {
	asSaved := map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"Notepad": func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") },
	}
	for client, layouts := range map[string][]layout{"cursor": jsonLayouts, "codex": tomlLayouts} {
		for _, l := range layouts {
			for editor, save := range asSaved {
				t.Run(client+"/"+l.name+"/"+editor, func(t *testing.T) {
					m, _ := scratchMachine(t, "linux", nil)
					_, paths, _ := m.locate(client, Project)
					writeFile(t, paths[0], save(l.before))
					install(t, m, client, Project)
					if got, want := readFile(t, paths[0]), save(l.installed); got != want {
						t.Fatalf("installed:\n%q\nwant:\n%q", got, want)
					}
					uninstall(t, m, client, Project)
					if got, want := readFile(t, paths[0]), save(cmp.Or(l.uninstalled, l.before)); got != want {
						t.Errorf("uninstalled:\n%q\nwant:\n%q", got, want)
					}
				})
			}
		}
	}
}

// FuzzJSON holds that every file that decodes can be edited, whatever the command's path.
func FuzzJSON(f *testing.F) {
	for _, l := range jsonLayouts {
		f.Add(l.before)
		f.Add(l.installed)
	}
	c := clients[0]
	fields := c.entry([]string{`C:\Users\Zoë "Q" & co\qlab.exe`, "mcp"})
	f.Fuzz(func(t *testing.T, text string) {
		values, err := c.syntax.decode(text)
		if _, ok := values[c.section].(map[string]any); err != nil || !ok && values[c.section] != nil || strings.Contains(text, "rl\"") {
			t.Skip()
		}
		s := settings{client: c, raw: []byte(text), text: text, values: values}
		_, err = s.withEntry(fields)
		must(t, err)
		if s.hasEntry() {
			_, err = s.withoutEntry()
			must(t, err)
		}
	})
}
