// Calls every tool of a qlab through the official TypeScript client, which
// checks each reply against the tool's output schema.
//
//   node mcp-client.mjs URL
//   node mcp-client.mjs COMMAND [ARGUMENT...]
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript-sdk", version: "1" });
const complaints = [];
client.onerror = (error) => complaints.push(error);
await client.connect(
  command.startsWith("http") ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args }),
);
const { tools } = await client.listTools();
const uncalled = new Set(tools.map((tool) => tool.name));

async function call(name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
  assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
  assert.equal(result.content.some((part) => part.type === "image"), Boolean(args.plot), `${name}: image`);
  uncalled.delete(name);
  return result.structuredContent;
}

// An attempt has two tools of its own, and replies without a fit when it is raw.
if (uncalled.has("get_challenge")) {
  await call("get_challenge");
  const { experiment_id } = await call("qca_run_dry_run", { experiment_name: "resonator_spectroscopy", plot: true });
  await call("qca_history_show", { experiment_id });
  await call("qca_history_show", { experiment_id: (await call("finish_challenge", { diagnosis: "none" })).experiment_id });
  assert.deepEqual(complaints, []);
  await client.close();
  console.log("the TypeScript client made an attempt at a challenge");
  process.exit(0);
}

const header = 'OPENQASM 3.0; include "stdgates.inc"; ';
const bell = `${header}qubit[2] q; h q[0]; cx q[0], q[1];`;

await call("list_backends");
await call("validate_circuit", { circuit: bell });
await call("validate_circuit", { circuit: "not a program" });
const run = await call("run_circuit", { circuit: bell, return_statevector: true, observables: ["ZZ"], plot: true });
await call("run_circuit", { circuit: bell, backend: "device" });
await call("run_circuit", { circuit: `${header}qubit[19] q; h q; rz(0.1) q;`, return_statevector: true, limit: 1e6, shots: 1e5 });
const noise = [{ channel: "depolarizing", p: 0.01 }];
await call("run_circuit", { circuit: bell, noise, observables: ["parity = ZZ"], store_shots: true, plot: true });
const wide = `${header}qubit[400] q; ry(0.3) q[0]; for int i in [1:399] cx q[i - 1], q[i];`;
for (const backend of ["auto", "sparse", "mps"]) {
  await call("run_circuit", { circuit: wide, backend, plot: true });
}
await call("check_equivalence", { circuit: bell, other: `${bell} z q[0];` });
const circuit = await call("quantum_create_circuit", { template: "ghz" });
await call("quantum_simulate", { circuit });
await call("quantum_measure", { circuit, qubits: [0] });
assert.ok((await client.callTool({ name: "run_circuit", arguments: { circuit: bell, shots: 0 } })).isError);

await call("qca_backend_status");
for (const { name: experiment_name, source } of (await call("qca_list_experiments")).experiments) {
  if (source !== "built-in") continue;
  await call("qca_get_schema", { experiment_name });
  await call("qca_validate_params", { experiment_name, params: { qubit: "Q99" } });
  await call("qca_run_dry_run", { experiment_name, plot: true });
}
await call("qca_run_dry_run", { experiment_name: "qubit_spectroscopy", params: { center_freq: 4.03, span: 0.05 } });
const t1 = await call("qca_run_dry_run", { experiment_name: "t1_measurement" });
await call("qca_list_arrays", { experiment_id: t1.experiment_id });
const read = async (array_name) => (await call("qca_get_array", { experiment_id: t1.experiment_id, array_name })).data;

await call("fit_data", { experiment_name: "t1_measurement", x: await read("delays"), y: await read("excited_population") });
await call("set_calibration", { experiment_id: t1.experiment_id });
await call("tune_up", { qubits: ["Q0"] });
await call("get_calibration");
assert.equal((await call("run_experiment", { experiment_name: "power_rabi" })).status, "awaiting_approval");

await call("get_lesson");
for (const answer of ["qubit[1] q;", "qubit[1] q; x q[0];", "x"]) {
  await call("check_exercise", { exercise_id: "1-1-a", circuit: header + answer });
}
await assert.rejects(client.callTool({ name: "check_exercise", arguments: { exercise_id: "0", circuit: bell } }), { code: -32602 });
await call("get_progress");
await call("explain_circuit", { circuit: bell });

const turn = { circuit: `${header}input float theta; qubit q; ry(theta) q;`, observables: ["Z"] };
await call("run_sweep", { tool: "run_circuit", arguments: turn, sweep: { theta: [0, 1, 2] }, plot: true });
await call("run_circuit", { ...turn, inputs: { theta: 1 }, gradient: true, shots: 0 });
await call("optimize_circuit", { circuit: turn.circuit, observable: "Z", plot: true });
const endless = `${header}qubit[24] q; for int i in [1:2000] { rx(0.1) q; for int j in [0:22] cx q[j], q[j + 1]; }`;
const queued = await call("run_circuit", { circuit: endless, background: true });
await call("qca_history_show", { experiment_id: queued.experiment_id });
await call("cancel_run", { experiment_id: queued.experiment_id });

const again = await call("history_replay", { experiment_id: run.experiment_id });
await call("history_compare", { experiment_ids: [run.experiment_id, again.experiment_id, t1.experiment_id] });
await call("history_annotate", { experiment_id: run.experiment_id, tags: [] });
for (const { experiment_id } of (await call("history_list", { limit: 1000 })).records) {
  await call("qca_history_show", { experiment_id });
}

const { resources } = await client.listResources();
assert.equal((await client.readResource(resources[0])).contents[0].mimeType, "application/json");
for (const { name } of (await client.listPrompts()).prompts) {
  assert.ok((await client.getPrompt({ name })).messages.length > 0);
}

assert.deepEqual([...uncalled], [], "tools that were not called");
assert.deepEqual(complaints, []);
await client.close();
console.log(`the TypeScript client called all ${tools.length} tools`);
