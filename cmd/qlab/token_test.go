package main

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
)

func TestANamedTokenHoldsItsRoleOverMCP(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	server := s.serve()
	tokens := map[string]string{}
	for name, role := range map[string]string{"vera": "viewer", "mei": "member"} {
		tokens[name] = strings.TrimSpace(s.output("token", "create", name, "--role", role))
	}
	s.fails(1, "already has a token", "token", "create", "MEI", "--role", "operator")
	s.fails(1, "unknown role", "token", "create", "ada", "--role", "admin")
	call := func(token, tool string, arguments object) string {
		headers := []string{"Authorization", "Bearer " + token, "Content-Type", "application/json"}
		opened, _ := fetch(t, "POST", server.url+"/mcp", rpcMessage(1, "initialize", object{"protocolVersion": "2025-06-18"}), headers...)
		headers = append(headers, "Mcp-Session-Id", opened.header.Get("Mcp-Session-Id"))
		_, body := fetch(t, "POST", server.url+"/mcp", rpcMessage(2, "tools/call", object{"name": tool, "arguments": arguments}), headers...)
		return body
	}
	run := object{"circuit": bell}
	for token, want := range map[string]string{"": "UNAUTHORIZED", tokens["vera"]: "FORBIDDEN", tokens["mei"]: "counts"} {
		if got := call(token, "run_circuit", run); !strings.Contains(got, want) {
			t.Errorf("want %s, got %.300s", want, got)
		}
	}
	if n := s.queryNumber("SELECT count(*) FROM history WHERE author = 'mei'"); n != 1 || s.queryNumber("SELECT count(*) FROM history") != 1 {
		t.Errorf("mei made %d records, and should have made the only one", n)
	}
	s.with("QCA_BASE_URL="+server.url, "QLAB_TOKEN="+tokens["mei"]).fails(1, "needs the role operator", "approve", "any")

	s.output("token", "revoke", "mei")
	s.output("token", "revoke", "vera")
	for _, token := range []string{"", tokens["mei"]} {
		if got := call(token, "history_list", nil); !strings.Contains(got, "UNAUTHORIZED") {
			t.Errorf("with every token revoked: %.300s", got)
		}
	}
	s.output("backup", "copy.db")
	if all := s.read("copy.db") + s.output("token", "list") + s.output("audit"); strings.Contains(all, tokens["mei"]) || !strings.Contains(all, "token_revoked") {
		t.Error("a token's secret was kept, or its revocation was not logged")
	}
	for _, statement := range []string{"DELETE FROM audit", "UPDATE audit SET actor = ''"} {
		db, err := sql.Open("sqlite", filepath.Join(s.dir, "copy.db"))
		if err == nil {
			_, err = db.Exec(statement)
			db.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: %v", statement, err)
		}
	}
}
