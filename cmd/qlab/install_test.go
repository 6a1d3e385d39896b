package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInstallAndUninstall(t *testing.T) {
	const file, own = ".cursor/mcp.json", "{\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\"}\n  }\n}\n"
	s := newSandbox(t)
	s.write(file, own)
	s.fails(0, `+     "qlab": {`, "install", "cursor", "--dry-run")
	if s.read(file) != own {
		t.Error("a dry run wrote")
	}
	s.fails(0, "Installed", "install", "cursor", "--data-dir", "my lab", "--max-memory", "2GiB")
	s.fails(0, "already", "install", "cursor", "--data-dir", "my lab", "--max-memory", "2GiB")
	entry := parseObject(t, s.read(file))
	entry.expect(t, object{"mcpServers.qlab.command": s.command().Path, "mcpServers.qlab.args.0": "mcp", "mcpServers.other.command": "x"})
	entry.expect(t, object{"mcpServers.qlab.args.3": "--max-memory", "mcpServers.qlab.args.4": "2GiB"})
	if dir := entry.text("mcpServers.qlab.args.2"); !filepath.IsAbs(dir) || filepath.Base(dir) != "my lab" {
		t.Errorf("the data directory is written as %q", dir)
	}
	s.fails(0, "Removed", "uninstall", "cursor")
	s.fails(0, "not installed", "uninstall", "cursor")
	if got := s.read(file); got != own {
		t.Errorf("the settings end as %q", got)
	}

	s.write(".mcp.json", "{")
	s.fails(exitFailure, "left untouched", "install", "claude-code", "--scope", "project")
	s.fails(exitUsage, "choose from", "install", "emacs")
	s.fails(exitUsage, "global or project", "install", "cursor", "--scope", "user")
	for _, dir := range []string{s.dataDir, filepath.Join(s.dir, "my lab")} {
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s was made", dir)
		}
	}
}
