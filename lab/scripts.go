package lab

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/qlab/qlab/experiments"
	"github.com/qlab/qlab/lab/internal/compute"
	"github.com/qlab/qlab/lab/internal/policy"
	"github.com/qlab/qlab/lab/internal/schema"
	"github.com/qlab/qlab/lab/internal/script"
)

// ScriptConfig says where a lab's own experiments are, and how they run.
type ScriptConfig struct {
	// Dir is the folder of scripts. Without one, a lab has only those of its cluster's worker.
	Dir string
	// Python is the interpreter: by default python3 or python.
	Python string
	// Timeout bounds one run; 0 means five minutes.
	Timeout time.Duration
	// Policy, unless empty, is a file of the measurements that need no person's approval.
	Policy string
}

// An instrumentCluster can reach a worker that runs scripts.
type instrumentCluster interface {
	AskInstrument(ctx context.Context, worker string, message []byte) ([]byte, error)
}

// scriptHosts are where a lab's scripts are listed and run. Either may be nil.
type scriptHosts struct {
	// With a worker, scripts never run here: this may not be the instrument's computer.
	lister, runner script.Host
	// folder is the lister's, or empty if that is a worker.
	folder string
}

func openScripts(config Config) (hosts scriptHosts, err error) {
	if config.Scripts.Policy != "" {
		if _, err := policy.Read(config.Scripts.Policy); err != nil {
			return hosts, err
		}
	}
	if c, ok := config.Cluster.(instrumentCluster); ok {
		hosts.runner = &script.Remote{Send: c.AskInstrument, MaxSilence: script.MaxSilence}
		hosts.lister = hosts.runner
	}
	if config.Scripts.Dir == "" {
		return hosts, nil
	}
	folder, err := script.Open(config.Scripts.Dir, config.Scripts.Python, config.Scripts.Timeout)
	if err != nil {
		return hosts, err
	}
	hosts.lister, hosts.folder = folder, folder.Dir()
	if hosts.runner == nil {
		hosts.runner = folder
	} else {
		slog.Info("this server lists the scripts, but with --nats only qlab worker --experiments runs them")
	}
	return hosts, nil
}

// scriptCatalogue reports a folder that cannot be read as a problem, so that the
// built-in experiments still work.
func (l *Lab) scriptCatalogue(ctx context.Context) script.Catalogue {
	if l.scripts.lister == nil {
		return script.Catalogue{}
	}
	found, err := l.scripts.lister.List(ctx)
	if err != nil {
		return script.Catalogue{Problems: []script.Problem{{File: "the folder", Message: err.Error()}}}
	}
	return found
}

// findExperiment returns a built-in experiment's schema, or a script if one has that name.
func (l *Lab) findExperiment(ctx context.Context, name string) (experiments.Schema, *script.Script, error) {
	found := l.scriptCatalogue(ctx)
	if s, ok := found.Find(name); ok {
		return s.Schema, &s, nil
	}
	builtIn, err := lookupExperiment(name)
	if err != nil && len(found.Scripts)+len(found.Problems) > 0 {
		err = unknownScript(name, found, experiments.Catalogue())
	}
	return builtIn, nil, err
}

func unknownScript(name string, found script.Catalogue, others []experiments.Schema) error {
	for _, p := range found.Problems {
		if strings.EqualFold(p.File, strings.TrimSpace(name)+".py") || len(found.Scripts) == 0 {
			return refuse(codeUnknownExperiment, "experiment '%.60s' cannot be used: %s", name, p)
		}
	}
	var known []string
	for _, s := range found.Scripts {
		known = append(known, s.Name)
	}
	for _, s := range others {
		known = append(known, s.Name)
	}
	return refuse(codeUnknownExperiment, "experiment '%.60s' not found%s", name, schema.Suggest(name, known))
}

// rehearsal turns a dry run of a script into one of the built-in experiment that
// simulates it. The warnings name the parameters that the simulation does not follow.
func (l *Lab) rehearsal(ctx context.Context, args dryRunArgs) (_ dryRunArgs, warnings []experiments.Problem, _ error) {
	_, s, err := l.findExperiment(ctx, args.ExperimentName)
	if s == nil {
		return args, nil, err
	}
	model, ok := experiments.Lookup(s.Fit)
	if !ok {
		return args, nil, refuse(codeInvalidArgument, "%s has no simulation, and a dry run never runs a script: "+
			"qca_validate_params checks its parameters, and run_experiment measures it", s.Name)
	}
	own, simulated := maps.Clone(args.Params), map[string]any{}
	for _, p := range model.Parameters {
		if value, given := own[p.Name]; given && !hasParameter(s.Schema, p.Name) && s.Name == model.Name {
			simulated[p.Name] = value // the built-in experiment of this name still takes all its own
			delete(own, p.Name)
		}
	}
	checked := s.Validate(own)
	if len(checked.Errors) > 0 {
		return args, nil, refuse("INVALID_PARAMS", "for the script %s, %s", s.File, compute.Problems(checked.Errors))
	}
	current, err := l.setup(ctx)
	if err != nil {
		return args, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(checked.Params)) {
		value, i := checked.Params[name], slices.IndexFunc(model.Parameters, func(p experiments.Parameter) bool { return p.Name == name })
		switch {
		case i < 0:
			warnings = append(warnings, experiments.Problem{Parameter: name, Message: "the simulation has no " + name + ", so this rehearsal ignores it"})
		case own[name] == nil && model.Parameters[i].Default == nil:
			// The script's default suits the instrument. The simulated device takes this from its calibration.
		case own[name] == nil && len(current.Validate(model.Name, map[string]any{name: value}).Errors) > 0:
			warnings = append(warnings, experiments.Problem{Parameter: name, Message: "the simulation cannot take the script's default for " + name + ", so it uses its own"})
		default:
			simulated[name] = value
		}
	}
	args.ExperimentName, args.Params = model.Name, simulated
	return args, warnings, nil
}

func hasParameter(s experiments.Schema, name string) bool {
	return slices.ContainsFunc(s.Parameters, func(p experiments.Parameter) bool { return p.Name == name })
}
