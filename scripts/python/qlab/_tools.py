"""A method for each tool. Generated from the table of tools: go test ./cmd/qlab -run Python -update"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from ._arguments import Columns, FilePath, Numbers, Observable, Program

if TYPE_CHECKING:
    from ._reply import Reply

# The tools whose limit shortens their reply.
LIMITED = {
    "qca_run_dry_run",
    "qca_history_show",
    "qca_get_array",
    "run_circuit",
    "optimize_circuit",
    "check_equivalence",
    "quantum_create_circuit",
    "quantum_simulate",
    "quantum_measure",
    "check_exercise",
    "explain_circuit",
    "history_replay",
    "get_calibration",
    "tune_up",
    "fit_data",
    "run_sweep",
    "run_experiment",
}


class Tools(ABC):
    @abstractmethod
    def call(self, tool: str, /, **arguments: Any) -> Reply: ...

    def qca_backend_status(
        self,
    ) -> Reply:
        """Check that the lab answers. Gives its version, the simulated device's qubits, the number of records and the state of the queue.
        """
        return self.call(
            "qca_backend_status",
        )

    def qca_list_experiments(
        self,
    ) -> Reply:
        """List the calibration experiments of the simulated device, and the lab's own scripts.
        """
        return self.call(
            "qca_list_experiments",
        )

    def qca_get_schema(
        self,
        experiment_name: str,
    ) -> Reply:
        """Get an experiment's parameters, with their types, defaults, ranges and units.

        Args:
            experiment_name: A name from qca_list_experiments.
        """
        return self.call(
            "qca_get_schema",
            experiment_name=experiment_name,
        )

    def qca_validate_params(
        self,
        experiment_name: str,
        *,
        notes: str | None = None,
        params: Mapping[str, Any] | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Check an experiment's parameters without running it. Errors are values that it would refuse; warnings are sweeps that physics says will fit badly, such as aliasing. Gives the parameters with defaults filled in.

        Args:
            experiment_name: A name from qca_list_experiments.
            notes: Kept with the record.
            params: Parameter values by name, as qca_get_schema describes them.
            tags: To find the record by.
        """
        return self.call(
            "qca_validate_params",
            experiment_name=experiment_name,
            notes=notes,
            params=params,
            tags=tags,
        )

    def qca_run_dry_run(
        self,
        experiment_name: str,
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        params: Mapping[str, Any] | None = None,
        plot: bool | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Run a calibration experiment on the simulated device, under the stored calibration, and fit its data. No hardware is driven. Check fit.quality before using a result: a bad fit has status failed, keeps its data, and gives a reason and suggested_params to try next. set_calibration applies a good one.

        Args:
            experiment_name: A name from qca_list_experiments.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            params: Parameter values by name, as qca_get_schema describes them. All have defaults.
            plot: Add a PNG of the result.
            seed: Makes the run repeatable.
            tags: To find the record by.
        """
        return self.call(
            "qca_run_dry_run",
            experiment_name=experiment_name,
            background=background,
            limit=limit,
            notes=notes,
            params=params,
            plot=plot,
            seed=seed,
            tags=tags,
        )

    def qca_history_show(
        self,
        experiment_id: str,
        *,
        full_text: bool | None = None,
        limit: int | None = None,
        plot: bool | None = None,
    ) -> Reply:
        """Show any record: its status and progress, parameters, results, source, notes, and the arrays that fit in the reply.

        Args:
            experiment_id: From a tool's reply or history_list.
            full_text: Give the source and the notes whole, however long.
            limit: Shortens the reply, which is otherwise whole.
            plot: Add a PNG of the result.
        """
        return self.call(
            "qca_history_show",
            experiment_id=experiment_id,
            full_text=full_text,
            limit=limit,
            plot=plot,
        )

    def qca_list_arrays(
        self,
        experiment_id: str,
    ) -> Reply:
        """List the arrays that a record keeps, with their shapes, types and units.

        Args:
            experiment_id: From a tool's reply or history_list.
        """
        return self.call(
            "qca_list_arrays",
            experiment_id=experiment_id,
        )

    def qca_get_array(
        self,
        experiment_id: str,
        array_name: str,
        *,
        end: int | None = None,
        limit: int | None = None,
        start: int | None = None,
    ) -> Reply:
        """Read a slice of one of a record's arrays, as array[start:end] in Python. A complex number is [re, im]. Go on from next_start until it is null.

        Args:
            experiment_id: From a tool's reply or history_list.
            array_name: A name from qca_list_arrays.
            end: The index to stop before; negative counts from the end.
            limit: Shortens the reply, which is otherwise whole.
            start: The first index; negative counts from the end.
        """
        return self.call(
            "qca_get_array",
            experiment_id=experiment_id,
            array_name=array_name,
            end=end,
            limit=limit,
            start=start,
        )

    def list_backends(
        self,
    ) -> Reply:
        """List the backends that run_circuit can use, with their limits and gates.
        """
        return self.call(
            "list_backends",
        )

    def validate_circuit(
        self,
        circuit: Program,
        *,
        backend: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        notes: str | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Check an OpenQASM 2 or 3 program without running it. Gives every error and warning with its line and column, and the circuit's size.

        Args:
            circuit: The OpenQASM 2 or 3 source text.
            backend: One of local_simulator, device, stabilizer, sparse, mps, auto. The default is auto.
            inputs: Values of the program's input declarations, by name.
            notes: Kept with the record.
            tags: To find the record by.
        """
        return self.call(
            "validate_circuit",
            circuit=circuit,
            backend=backend,
            inputs=inputs,
            notes=notes,
            tags=tags,
        )

    def run_circuit(
        self,
        circuit: Program,
        *,
        backend: str | None = None,
        background: bool | None = None,
        gradient: bool | None = None,
        inputs: Mapping[str, Any] | None = None,
        limit: int | None = None,
        max_bond: int | None = None,
        noise: str | Iterable[Mapping[str, Any]] | None = None,
        notes: str | None = None,
        observables: Observable | Iterable[Observable] | None = None,
        plot: bool | None = None,
        precision: str | None = None,
        return_statevector: bool | None = None,
        seed: int | None = None,
        shots: int | None = None,
        store_shots: bool | None = None,
        store_statevector: bool | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Run an OpenQASM 2 or 3 program and count its outcomes, with or without noise. In a counts key the first declared bit is rightmost, as in Qiskit. A program that never measures has all its qubits measured. Thousands of qubits run if the circuit is Clifford, sparse or little entangled. Use background for long runs.

        Args:
            circuit: The OpenQASM 2 or 3 source text.
            backend: One of local_simulator, device, stabilizer, sparse, mps, auto. The default is auto.
            background: Reply at once; follow with qca_history_show.
            gradient: Differentiate the observables by the inputs.
            inputs: Values of the program's input declarations, by name.
            limit: Shortens the reply, which is otherwise whole.
            max_bond: Lets backend mps truncate; see fidelity_estimate.
            noise: Rules {channel, gates?, qubits?, …}; a number may be a name in inputs. Channels: depolarizing, bit_flip, phase_flip, amplitude_damping, phase_damping (p); pauli (px, py, pz); thermal_relaxation (t1, t2, duration); kraus (matrices); readout (p, or p1_given_0, p0_given_1). gates: names, 1q, 2q, measure, reset.
            notes: Kept with the record.
            observables: Pauli sums to evaluate: "ZZI" (qubit 0 rightmost), "Z0 Z3", "energy = 0.5*XX - ZI".
            plot: Add a PNG of the result.
            precision: f32 is faster, in half the memory. Default f64, or the server's setting. One of f64, f32.
            return_statevector: Give the state before the final measurements, as [re, im] pairs; qubit 0 is the lowest bit of an index.
            seed: Makes the run repeatable.
            shots: May be 0 with observables. The default is 1024.
            store_shots: Keep each shot's bits, in order.
            store_statevector: Keep the statevector in the record. By default it is kept up to 20 qubits.
            tags: To find the record by.
        """
        return self.call(
            "run_circuit",
            circuit=circuit,
            backend=backend,
            background=background,
            gradient=gradient,
            inputs=inputs,
            limit=limit,
            max_bond=max_bond,
            noise=noise,
            notes=notes,
            observables=observables,
            plot=plot,
            precision=precision,
            return_statevector=return_statevector,
            seed=seed,
            shots=shots,
            store_shots=store_shots,
            store_statevector=store_statevector,
            tags=tags,
        )

    def optimize_circuit(
        self,
        circuit: Program,
        observable: Observable,
        *,
        backend: str | None = None,
        background: bool | None = None,
        initial: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Any] | None = None,
        limit: int | None = None,
        max_evaluations: int | None = None,
        maximize: bool | None = None,
        method: str | None = None,
        noise: str | Iterable[Mapping[str, Any]] | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        seed: int | None = None,
        shots: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Minimize an observable over a program's float and angle inputs, as in VQE or QAOA. The arrays values and parameters have each evaluation.

        Args:
            backend: One of local_simulator, device, stabilizer, sparse, mps, auto. The default is auto.
            background: Reply at once; follow with qca_history_show.
            initial: Start values by name.
            inputs: Held fixed.
            limit: Shortens the reply, which is otherwise whole.
            method: One of lbfgs, nelder_mead, spsa, cma_es.
            noise: As in run_circuit.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            seed: Makes the run repeatable.
            shots: Where values cannot be exact. The default is 1024.
            tags: To find the record by.
        """
        return self.call(
            "optimize_circuit",
            circuit=circuit,
            observable=observable,
            backend=backend,
            background=background,
            initial=initial,
            inputs=inputs,
            limit=limit,
            max_evaluations=max_evaluations,
            maximize=maximize,
            method=method,
            noise=noise,
            notes=notes,
            plot=plot,
            seed=seed,
            shots=shots,
            tags=tags,
        )

    def check_equivalence(
        self,
        circuit: Program,
        other: Program,
        *,
        background: bool | None = None,
        inputs: Mapping[str, Any] | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Check that two programs have the same unitary, up to a global phase, and the same final measurements. Gives an input on which they differ, or null and a reason if undecided.

        Args:
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            seed: Makes the run repeatable.
            tags: To find the record by.
        """
        return self.call(
            "check_equivalence",
            circuit=circuit,
            other=other,
            background=background,
            inputs=inputs,
            limit=limit,
            notes=notes,
            plot=plot,
            seed=seed,
            tags=tags,
        )

    def quantum_create_circuit(
        self,
        *,
        gates: Iterable[Mapping[str, Any]] | None = None,
        limit: int | None = None,
        measure_all: bool | None = None,
        num_qubits: int | None = None,
        template: str | None = None,
    ) -> Reply:
        """Build a circuit object from a template, a list of gates, or a template followed by gates. Pass the reply as it stands to quantum_simulate or quantum_measure, or its qasm to run_circuit.

        Args:
            limit: Shortens the reply, which is otherwise whole.
            measure_all: End by measuring every qubit. The default is true.
            num_qubits: Needed without a template. bell has 2 by default, and ghz and qft 3.
            template: One of bell, ghz, qft.
        """
        return self.call(
            "quantum_create_circuit",
            gates=gates,
            limit=limit,
            measure_all=measure_all,
            num_qubits=num_qubits,
            template=template,
        )

    def quantum_simulate(
        self,
        circuit: Mapping[str, Any],
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        precision: str | None = None,
        seed: int | None = None,
        shots: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Run a circuit object and measure all its qubits. In a counts key qubit 0 is rightmost.

        Args:
            circuit: num_qubits and gates, or quantum_create_circuit's reply.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            precision: f32 is faster, in half the memory. Default f64, or the server's setting. One of f64, f32.
            seed: Makes the run repeatable.
            shots: The default is 1024.
            tags: To find the record by.
        """
        return self.call(
            "quantum_simulate",
            circuit=circuit,
            background=background,
            limit=limit,
            notes=notes,
            plot=plot,
            precision=precision,
            seed=seed,
            shots=shots,
            tags=tags,
        )

    def quantum_measure(
        self,
        circuit: Mapping[str, Any],
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        precision: str | None = None,
        qubits: Iterable[int] | None = None,
        seed: int | None = None,
        shots: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Run a circuit object and measure the chosen qubits. In a counts key qubits[0] is rightmost.

        Args:
            circuit: num_qubits and gates, or quantum_create_circuit's reply.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            precision: f32 is faster, in half the memory. Default f64, or the server's setting. One of f64, f32.
            qubits: The qubits to measure; all by default.
            seed: Makes the run repeatable.
            shots: The default is 1024.
            tags: To find the record by.
        """
        return self.call(
            "quantum_measure",
            circuit=circuit,
            background=background,
            limit=limit,
            notes=notes,
            plot=plot,
            precision=precision,
            qubits=qubits,
            seed=seed,
            shots=shots,
            tags=tags,
        )

    def get_lesson(
        self,
        *,
        learner: str | None = None,
        lesson_id: str | None = None,
    ) -> Reply:
        """Get a lesson of the quantum computing course, in Markdown, with its exercises and their starter programs. Without lesson_id it is the learner's next. It never holds a solution: let the learner write the answers.

        Args:
            learner: Any name, spelt the same each time. The default is default.
            lesson_id: A lesson such as 1-1; get_progress lists them. Omit it for the learner's next.
        """
        return self.call(
            "get_lesson",
            learner=learner,
            lesson_id=lesson_id,
        )

    def check_exercise(
        self,
        exercise_id: str,
        circuit: Program,
        *,
        background: bool | None = None,
        learner: str | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Grade a learner's OpenQASM answer exactly, and keep their progress. Global phase and register names do not matter. A failure shows the input that went wrong, the expected and actual state, and a hint that says more each time.

        Args:
            exercise_id: An exercise such as 1-1-a, from get_lesson.
            circuit: The learner's OpenQASM 2 or 3 program, or only the lines that complete the starter.
            background: Reply at once; follow with qca_history_show.
            learner: Any name, spelt the same each time. The default is default.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            seed: Decides the sample counts, never the verdict.
            tags: To find the record by.
        """
        return self.call(
            "check_exercise",
            exercise_id=exercise_id,
            circuit=circuit,
            background=background,
            learner=learner,
            limit=limit,
            notes=notes,
            plot=plot,
            seed=seed,
            tags=tags,
        )

    def get_progress(
        self,
        *,
        learner: str | None = None,
    ) -> Reply:
        """List the course's lessons, with how many exercises a learner has solved in each, and what to do next.

        Args:
            learner: Any name, spelt the same each time. The default is default.
        """
        return self.call(
            "get_progress",
            learner=learner,
        )

    def explain_circuit(
        self,
        *,
        circuit: Program | None = None,
        experiment_id: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        limit: int | None = None,
        seed: int | None = None,
        start: int | None = None,
        steps: int | None = None,
    ) -> Reply:
        """Draw a circuit and step through it: after each gate, the state, each qubit's Bloch vector and which qubits are entangled. Qubit 0 is rightmost in a ket. Given a failed exercise's experiment_id, it follows the input on which the answer failed.

        Args:
            circuit: The OpenQASM 2 or 3 source text. Give this or experiment_id.
            experiment_id: A record whose circuit to explain.
            inputs: Values of the program's input declarations, by name.
            limit: Shortens the reply, which is otherwise whole.
            seed: Decides the results of measurements made midway.
            start: The first step to show. Step 0 is the state before any gate.
            steps: How many steps to show; by default, as many as keep the reply small.
        """
        return self.call(
            "explain_circuit",
            circuit=circuit,
            experiment_id=experiment_id,
            inputs=inputs,
            limit=limit,
            seed=seed,
            start=start,
            steps=steps,
        )

    def history_list(
        self,
        *,
        cursor: str | None = None,
        kind: str | None = None,
        limit: int | None = None,
        parent_id: str | None = None,
        since: str | date | None = None,
        status: str | None = None,
        tag: str | None = None,
        target: str | None = None,
        text: str | None = None,
        type: str | None = None,
        until: str | date | None = None,
    ) -> Reply:
        """List the records of validations, runs and exercise checks, newest first. Filters combine. Pass next_cursor as cursor for the next page.

        Args:
            cursor: The next_cursor of the page before.
            kind: One of validation, circuit, experiment, exercise, workflow.
            limit: Most records in the reply, up to 1000. The default is 20.
            parent_id: Only the steps and replays of this record.
            since: An RFC 3339 time, a date in UTC, or an age such as 90m, 24h or 7d.
            status: One of awaiting_approval, queued, running, success, failed, cancelled, interrupted.
            target: What it ran on, such as a qubit or a backend.
            text: Words that must all be in the notes, tags, summary or source.
            type: What was run, such as qasm or an experiment's name.
            until: As since. A date includes its whole day.
        """
        return self.call(
            "history_list",
            cursor=cursor,
            kind=kind,
            limit=limit,
            parent_id=parent_id,
            since=since,
            status=status,
            tag=tag,
            target=target,
            text=text,
            type=type,
            until=until,
        )

    def history_annotate(
        self,
        experiment_id: str,
        *,
        notes: str | None = None,
        previous: Mapping[str, Any] | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Replace a record's notes, its tags, or both. What is left out stays as it is; an empty value clears it.

        Args:
            experiment_id: From a tool's reply or history_list.
            notes: The new notes.
            previous: What you edited. Others' changes since then are kept.
            tags: The new tags.
        """
        return self.call(
            "history_annotate",
            experiment_id=experiment_id,
            notes=notes,
            previous=previous,
            tags=tags,
        )

    def history_compare(
        self,
        experiment_ids: Iterable[str],
    ) -> Reply:
        """Compare records with the first of them: the settings that differ, the distance between counts, the fidelity between statevectors, and how many standard errors apart fitted values are.

        Args:
            experiment_ids: The records; each is compared with the first.
        """
        return self.call(
            "history_compare",
            experiment_ids=experiment_ids,
        )

    def history_replay(
        self,
        experiment_id: str,
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Run a record again as it was frozen, with its source, seed, device state and calibration, and say whether the new record is identical. Calibration and progress stay as they are.

        Args:
            experiment_id: From a tool's reply or history_list.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            tags: To find the record by.
        """
        return self.call(
            "history_replay",
            experiment_id=experiment_id,
            background=background,
            limit=limit,
            notes=notes,
            plot=plot,
            tags=tags,
        )

    def get_calibration(
        self,
        *,
        device: str | None = None,
        limit: int | None = None,
        qubit: str | None = None,
        version: int | None = None,
    ) -> Reply:
        """Get what the lab believes about each qubit and pair. Every experiment, and the device backend, makes its pulses from these values. Each names the record that measured it, and is stale if it was never measured, is too old, or relies on a value that has changed.

        Args:
            device: One of simulated, instrument.
            limit: Shortens the reply, which is otherwise whole.
            qubit: Only this qubit, such as Q0, and its pairs.
            version: An earlier version, judged as of when it was made. By default the one in force.
        """
        return self.call(
            "get_calibration",
            device=device,
            limit=limit,
            qubit=qubit,
            version=version,
        )

    def set_calibration(
        self,
        *,
        device: str | None = None,
        experiment_id: str | None = None,
        force: bool | None = None,
        notes: str | None = None,
        restore_version: int | None = None,
        values: Mapping[str, Any] | None = None,
    ) -> Reply:
        """Add a version of the calibration and put it in force. Give one of: experiment_id, to take that record's fit; values, to set numbers by hand; or restore_version. Earlier versions are kept. A bad fit is refused without force.

        Args:
            device: One of simulated, instrument.
            experiment_id: A record of qca_run_dry_run or fit_data, whose usable results to take.
            force: Take a fit that is bad, or was measured before the device was reset. Its values are marked stale.
            notes: A few words on why, kept with the version.
            restore_version: An earlier version to put back in force, as a new one.
            values: Numbers by qubit or pair and then by name, in get_calibration's units: {"Q0": {"qubit_freq": 4.9}}.
        """
        return self.call(
            "set_calibration",
            device=device,
            experiment_id=experiment_id,
            force=force,
            notes=notes,
            restore_version=restore_version,
            values=values,
        )

    def tune_up(
        self,
        *,
        background: bool | None = None,
        device: str | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        qubits: Iterable[str] | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Calibrate qubits, and the pairs among them, from any state: run every experiment in the order of their needs, retry each bad fit as it suggests, and store the good fits as one new version. Each step is a record. It takes a few seconds.

        Args:
            background: Reply at once; follow with qca_history_show.
            device: One of simulated, instrument.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            qubits: The qubits to tune, such as ["Q0", "Q1"]. By default all.
            seed: Makes the run repeatable.
            tags: To find the record by.
        """
        return self.call(
            "tune_up",
            background=background,
            device=device,
            limit=limit,
            notes=notes,
            plot=plot,
            qubits=qubits,
            seed=seed,
            tags=tags,
        )

    def fit_data(
        self,
        experiment_name: str,
        *,
        background: bool | None = None,
        columns: Iterable[str] | None = None,
        csv: str | FilePath | Columns | None = None,
        dataset: str | None = None,
        decimal: str | None = None,
        device: str | None = None,
        error_column: str | None = None,
        errors: Numbers | None = None,
        file: str | bytes | FilePath | None = None,
        limit: int | None = None,
        notes: str | None = None,
        params: Mapping[str, Any] | None = None,
        plot: bool | None = None,
        qubit: str | None = None,
        reference_points: str | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
        x: Numbers | None = None,
        x_unit: str | None = None,
        y: Numbers | None = None,
    ) -> Reply:
        """Fit data measured elsewhere, such as on real hardware, with an experiment's model, and keep it as a record. Give csv, file, or x and y. Check each result's usable, fit.findings and warnings.

        Args:
            experiment_name: A name from qca_list_experiments.
            background: Reply at once; follow with qca_history_show.
            columns: Which columns of csv to fit, the swept one first, by heading or by position from 1.
            csv: The text of a Touchstone file, or of a table with a row for each point, as labs save them.
            dataset: Which arrays of an .npz, or which S-parameter.
            decimal: The decimal mark, a point or a comma, where csv leaves it in doubt.
            device: One of simulated, instrument.
            error_column: The column of csv that holds standard errors.
            errors: The standard error of each y. Without them the noise is judged from the residuals.
            file: Or a file in base64: .npz, .npy, Touchstone or text.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            params: Settings of the measurement, named as in qca_get_schema: artificial_detuning (negative for the other sign convention) and drive_freq for a Ramsey, num_averages for shot noise.
            plot: Add a PNG of the result.
            qubit: The qubit that was measured; Q0 by default.
            reference_points: States of the last rows, as 0,0,1,1, or none. Found if omitted.
            seed: Makes the run repeatable.
            tags: To find the record by.
            x: The swept values, in the experiment's unit unless x_unit is given.
            x_unit: The unit of the swept values where the data does not state it, such as ns or MHz.
            y: The measured values, on any scale.
        """
        return self.call(
            "fit_data",
            experiment_name=experiment_name,
            background=background,
            columns=columns,
            csv=csv,
            dataset=dataset,
            decimal=decimal,
            device=device,
            error_column=error_column,
            errors=errors,
            file=file,
            limit=limit,
            notes=notes,
            params=params,
            plot=plot,
            qubit=qubit,
            reference_points=reference_points,
            seed=seed,
            tags=tags,
            x=x,
            x_unit=x_unit,
            y=y,
        )

    def run_sweep(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        plot: bool | None = None,
        points: Iterable[Mapping[str, Any]] | None = None,
        seed: int | None = None,
        sweep: Mapping[str, Any] | None = None,
        tags: Iterable[str] | None = None,
        zip: bool | None = None,
    ) -> Reply:
        """Run a circuit over values of its inputs, or an experiment over values of its params, as one record. Its arrays have a row for each point; in a grid the last name varies fastest. A point that fails is marked in point_status, and the rest go on. Use background for long sweeps.

        Args:
            tool: The tool to run at each point. One of run_circuit, qca_run_dry_run.
            arguments: That tool's arguments, without what is swept.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            points: A list of {NAME: value}, in place of sweep.
            seed: Makes the run repeatable.
            sweep: Values by name: {"theta": [0, 0.5, 1]}. An item {"start": 0, "stop": 1, "points": 101} stands for evenly spaced values. Every combination is run, up to 100,000.
            tags: To find the record by.
            zip: Pair the lists in sweep item by item.
        """
        return self.call(
            "run_sweep",
            tool=tool,
            arguments=arguments,
            background=background,
            limit=limit,
            notes=notes,
            plot=plot,
            points=points,
            seed=seed,
            sweep=sweep,
            tags=tags,
            zip=zip,
        )

    def cancel_run(
        self,
        experiment_id: str,
    ) -> Reply:
        """Cancel a queued or running record, whichever process has it. A sweep keeps the points that it has finished. A record that has already ended stays as it is.

        Args:
            experiment_id: From a tool's reply or history_list.
        """
        return self.call(
            "cancel_run",
            experiment_id=experiment_id,
        )

    def run_experiment(
        self,
        experiment_name: str,
        *,
        background: bool | None = None,
        limit: int | None = None,
        notes: str | None = None,
        params: Mapping[str, Any] | None = None,
        plot: bool | None = None,
        seed: int | None = None,
        tags: Iterable[str] | None = None,
    ) -> Reply:
        """Ask to run one of the lab's own scripts on real hardware. The record has status awaiting_approval until a person decides.

        Args:
            experiment_name: A name from qca_list_experiments.
            background: Reply at once; follow with qca_history_show.
            limit: Shortens the reply, which is otherwise whole.
            notes: Kept with the record.
            plot: Add a PNG of the result.
            seed: Makes the run repeatable.
            tags: To find the record by.
        """
        return self.call(
            "run_experiment",
            experiment_name=experiment_name,
            background=background,
            limit=limit,
            notes=notes,
            params=params,
            plot=plot,
            seed=seed,
            tags=tags,
        )
