package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
	"testing"
)

func TestPackagesKeepTheirExportedNames(t *testing.T) {
	compiled := map[string]string{}
	var public []string
	for _, p := range listPackages(t, "-export", "-deps", ".") {
		compiled[p.ImportPath] = p.Export
		if strings.HasPrefix(p.ImportPath, module) && p.Name != "main" && !strings.Contains(p.ImportPath, "/internal") {
			public = append(public, p.ImportPath)
		}
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	api := apiListing{seen: map[types.Object]bool{}}
	for _, path := range public {
		p, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if o := p.Scope().Lookup(name); o.Exported() {
				api.addName(o)
			}
		}
	}
	snapshot(t, "testdata/promises/api.txt", sortedLines(api.lines))
}

// An apiListing has a line for each exported name, field and method. It follows
// their types, since a program can use the fields of a type that it cannot import.
type apiListing struct {
	lines []string
	seen  map[types.Object]bool
}

func (a *apiListing) addName(o types.Object) {
	if a.seen[o] {
		return
	}
	a.seen[o] = true
	name := strings.TrimPrefix(o.Pkg().Path(), module) + "." + o.Name()
	if _, isType := o.(*types.TypeName); !isType {
		a.add(name, o.Type())
		return
	}
	if fields, isStruct := o.Type().Underlying().(*types.Struct); isStruct {
		a.lines = append(a.lines, name+" struct")
		a.addFields(name, fields)
	} else {
		a.add(name, o.Type().Underlying())
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		if method.Obj().Exported() {
			a.add(name+"."+method.Obj().Name(), method.Type())
		}
	}
}

func (a *apiListing) addFields(owner string, fields *types.Struct) {
	for f := range fields.Fields() {
		embedded, isStruct := f.Type().Underlying().(*types.Struct)
		if f.Exported() {
			a.add(owner+"."+f.Name(), f.Type())
		} else if f.Embedded() && isStruct {
			a.addFields(owner, embedded)
		}
	}
}

func (a *apiListing) add(name string, t types.Type) {
	a.lines = append(a.lines, fmt.Sprintf("%s %s", name, types.TypeString(t, (*types.Package).Name)))
	a.follow(t)
}

// follow lists the project's own types that t is made of.
func (a *apiListing) follow(t types.Type) {
	switch t := t.(type) {
	case interface{ Obj() *types.TypeName }: // a named type or an alias
		if p := t.Obj().Pkg(); p != nil && strings.HasPrefix(p.Path(), module) {
			a.addName(t.Obj())
		}
	case *types.Map:
		a.follow(t.Key())
		a.follow(t.Elem())
	case interface{ Elem() types.Type }:
		a.follow(t.Elem())
	case *types.Signature:
		a.follow(t.Params())
		a.follow(t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			a.follow(v.Type())
		}
	case *types.Struct:
		for f := range t.Fields() {
			if f.Exported() {
				a.follow(f.Type())
			}
		}
	case *types.Interface:
		for method := range t.Methods() {
			a.follow(method.Type())
		}
	}
}
