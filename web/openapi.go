package web

import (
	"github.com/labstack/echo/v4"

	"github.com/qlab/qlab/lab"
)

// openAPI describes the route of every tool.
func openAPI() echo.Map {
	body := func(description string, schema any) echo.Map {
		return echo.Map{"description": description, "content": echo.Map{"application/json": echo.Map{"schema": schema}}}
	}
	refusal := body("A refusal", echo.Map{
		"type": "object", "required": []string{"error", "code"},
		"properties": echo.Map{
			"error":         echo.Map{"type": "string", "description": "What is wrong and how to fix it."},
			"code":          echo.Map{"type": "string"},
			"experiment_id": echo.Map{"type": "string", "description": "The record of the refused call, if it left one."},
			"diagnostics":   echo.Map{"type": "array", "items": echo.Map{"type": "object"}},
		},
	})
	paths := echo.Map{}
	for _, tool := range lab.Tools() {
		paths[apiPath+tool.Name] = echo.Map{"post": echo.Map{
			"operationId": tool.Name, "summary": tool.Title, "description": tool.Description, "tags": []string{tool.Group},
			"requestBody": body("The arguments", tool.InputSchema()),
			"responses":   echo.Map{"200": body("The reply", tool.OutputSchema()), "default": refusal},
		}}
	}
	describeExport(paths, refusal)
	return echo.Map{
		"openapi": "3.1.0",
		"info": echo.Map{
			"title": "qlab", "version": lab.Version(),
			"description": "Every tool of the lab. With the argument plot, a reply also has plot_png, a PNG in base64.",
		},
		"paths":      paths,
		"components": echo.Map{"securitySchemes": echo.Map{"token": echo.Map{"type": "http", "scheme": "bearer"}}},
		"security":   []echo.Map{{}, {"token": []string{}}},
	}
}
