package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

//go:embed assets
var assetFiles embed.FS

// The system's own table of types is not asked: on Windows it can be wrong.
var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

type assetSet struct {
	files map[string]string
	// version is in every asset's URL, so browsers may keep them for good.
	version string
}

var assets = sync.OnceValue(func() assetSet {
	set, hash := assetSet{files: map[string]string{}}, sha256.New()
	names, _ := fs.Glob(assetFiles, "assets/*/*") // the pattern is well formed
	for _, name := range names {
		content, _ := assetFiles.ReadFile(name) // it was just listed
		set.files[strings.TrimPrefix(name, "assets/")] = string(content)
		hash.Write(content)
	}
	set.version = fmt.Sprintf("%.5x", hash.Sum(nil))
	return set
})

func assetURL(name string) string { return "/assets/" + assets().version + "/" + name }

func serveAsset(c echo.Context) error {
	content, ok := assets().files[c.Param("*")]
	if !ok {
		return echo.ErrNotFound
	}
	if c.Param("version") == assets().version {
		c.Response().Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	return c.Blob(http.StatusOK, assetTypes[path.Ext(c.Param("*"))], []byte(content))
}
