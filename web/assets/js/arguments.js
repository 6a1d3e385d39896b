// Reads a form as a tool's arguments.

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const list = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

// "a=1, b=[2, 3]" becomes {a: 1, b: [2, 3]}.
function assignments(text, read = parse) {
  const items = (text.match(/(?:\[.*?\]+|[^,;])+/g) ?? []).map((item) => item.split("=").map((part) => part.trim()));
  return Object.fromEntries(items.filter(([name]) => name).map(([name, value = ""]) => [name, read(value)]));
}

// An axis is a list, whose words need no quotes, or start:stop:points.
function axis(text) {
  if (Array.isArray(parse(text))) return parse(text);
  const [start, stop, points] = text.split(":").map(parse);
  return points === undefined ? list(text.replace(/^\[|\]$/g, "")).map(parse) : [{ start, stop, points }];
}

const readers = { text: (text) => text, list, assignments, sweep: (text) => assignments(text, axis) };

// A field's data-as names its reader. An empty field is left out unless it has
// data-always, and so is an untouched one with data-if-changed. One named "a.b" goes
// inside the argument a.
function toolArguments(form) {
  const args = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || (field.value === "" && !("always" in field.dataset))) continue;
    if ("ifChanged" in field.dataset && field.value === field.defaultValue) continue;
    const value = readers[field.dataset.as ?? "text"](field.value);
    const [outer, inner] = field.name.split(".");
    args[outer] = inner ? { ...args[outer], [inner]: value } : value;
  }
  return args;
}

// toolCall returns a tool's name and its arguments. A form with a sweep goes
// through run_sweep, without the single values of what it sweeps.
export function toolCall(form) {
  const { sweep, ...args } = toolArguments(form);
  if (!sweep) return [form.dataset.tool, args];
  for (const name in sweep) for (const values of [args.inputs, args.params]) delete values?.[name];
  return ["run_sweep", { tool: form.dataset.tool, arguments: args, sweep }];
}

// previewArguments stands a sweep's first point in for all of it.
export function previewArguments(form) {
  const { circuit, inputs = {}, sweep = {} } = toolArguments(form);
  for (const [name, [first]] of Object.entries(sweep)) inputs[name] = first?.start ?? first;
  return { circuit, inputs };
}
