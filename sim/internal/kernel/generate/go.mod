module github.com/qlab/qlab/sim/internal/kernel/generate

go 1.26.0
