package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A client is an MCP client, and how its settings name a server.
type client struct {
	name    string
	syntax  syntax
	section string // the key that holds the servers
	entry   func(command []string) []field
	// global lists the files that the client reads, the usual one first.
	global func(Machine) []string
	// project is the same, relative to the project's folder.
	project []string
	// trust says, for each scope that needs it, that the client must trust the folder.
	trust map[Scope]string
}

// A field is one setting of a server: a string, a []string or a bool.
type field struct {
	key   string
	value any
}

const geminiTrust = "Gemini starts no MCP server in a folder that is not trusted: trust yours when it asks, or with /permissions."

var clients = []client{
	{
		name: "claude-code", syntax: jsonSyntax{}, section: "mcpServers", entry: commandAndArgs,
		global:  func(m Machine) []string { return in(m.dir("CLAUDE_CONFIG_DIR"), ".claude.json") },
		project: []string{".mcp.json"},
	},
	{
		name: "claude-desktop", syntax: jsonSyntax{}, section: "mcpServers", entry: commandAndArgs,
		global: Machine.claudeDesktopFiles,
	},
	{
		name: "codex", syntax: tomlSyntax{}, section: "mcp_servers", entry: commandAndArgs,
		global:  func(m Machine) []string { return in(m.dir("CODEX_HOME", ".codex"), "config.toml") },
		project: []string{".codex/config.toml"},
		trust: map[Scope]string{
			Project: "Codex reads a project's settings only in a trusted folder: start codex here, and choose to trust it.",
		},
	},
	{
		name: "cursor", syntax: jsonSyntax{}, section: "mcpServers", entry: commandAndArgs,
		global:  func(m Machine) []string { return in(m.Home, ".cursor/mcp.json") },
		project: []string{".cursor/mcp.json"},
	},
	{
		name: "gemini", syntax: jsonSyntax{}, section: "mcpServers", entry: commandAndArgs,
		global:  func(m Machine) []string { return in(m.dir("GEMINI_CLI_HOME"), ".gemini/settings.json") },
		project: []string{".gemini/settings.json"},
		trust:   map[Scope]string{Global: geminiTrust, Project: geminiTrust},
	},
	{
		name: "opencode", syntax: jsonSyntax{}, section: "mcp",
		entry: func(command []string) []field {
			return []field{{"type", "local"}, {"command", command}, {"enabled", true}}
		},
		global: func(m Machine) []string {
			return in(m.dir("XDG_CONFIG_HOME", ".config"), "opencode/opencode.json", "opencode/opencode.jsonc")
		},
		project: []string{"opencode.json", "opencode.jsonc"},
	},
	{
		name: "vscode", syntax: jsonSyntax{}, section: "servers",
		entry: func(command []string) []field {
			return append([]field{{"type", "stdio"}}, commandAndArgs(command)...)
		},
		global:  func(m Machine) []string { return in(m.settingsDir(), "Code/User/mcp.json") },
		project: []string{".vscode/mcp.json"},
	},
}

func commandAndArgs(command []string) []field {
	return []field{{"command", command[0]}, {"args", command[1:]}}
}

// Clients names the clients that qlab can register with.
func Clients() []string {
	names := make([]string, len(clients))
	for i, c := range clients {
		names[i] = c.name
	}
	return names
}

// locate finds a client and the files that it reads in a scope.
func (m Machine) locate(name string, scope Scope) (client, []string, error) {
	for _, c := range clients {
		switch {
		case c.name != name:
		case scope == Global:
			return c, c.global(m), nil
		case c.project == nil:
			return c, nil, fmt.Errorf("%s has no settings for a single project; use --scope global", name)
		default:
			return c, in(m.Project, c.project...), nil
		}
	}
	return client{}, nil, fmt.Errorf("unknown client %q; choose one of %s", name, strings.Join(Clients(), ", "))
}

func in(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, filepath.FromSlash(name))
	}
	return paths
}

// dir is the folder that an environment variable names, else one under the home folder.
func (m Machine) dir(variable string, underHome ...string) string {
	return cmp.Or(m.Getenv(variable), filepath.Join(m.Home, filepath.Join(underHome...)))
}

// settingsDir is where desktop applications keep their settings.
func (m Machine) settingsDir() string {
	switch m.OS {
	case "windows":
		return m.dir("APPDATA", "AppData", "Roaming")
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	default:
		return m.dir("XDG_CONFIG_HOME", ".config")
	}
}

// claudeDesktopFiles puts the packaged Windows application's private copy of
// its settings first: once that exists, the application ignores the usual file.
func (m Machine) claudeDesktopFiles() []string {
	const file = "Claude/claude_desktop_config.json"
	var paths []string
	if m.OS == "windows" {
		packages := filepath.Join(m.dir("LOCALAPPDATA", "AppData", "Local"), "Packages")
		entries, _ := os.ReadDir(packages)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "Claude_") {
				paths = append(paths, in(filepath.Join(packages, entry.Name(), "LocalCache", "Roaming"), file)...)
			}
		}
	}
	return append(paths, in(m.settingsDir(), file)...)
}
