// Reads a form as a tool's arguments.

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

// split parts text at the separators that are outside quotes and brackets.
function split(text, separators) {
  const items = [""];
  let depth = 0;
  for (const token of text.match(/"(?:[^"\\]|\\.)*"|[^]/g) ?? []) {
    depth = Math.max(0, depth + (token === "[") - (token === "]"));
    if (depth === 0 && separators.includes(token)) items.push("");
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

const unquote = (text) => (text.startsWith('"') ? parse(text) : text);

// "a=1, b=[2, 3]" and "a=1, b=2,3" both give b the text of a list. A JSON object is taken as it is.
function assignments(text, read) {
  if (text.trim().startsWith("{")) return parse(text);
  const texts = new Map();
  let name;
  for (const item of split(text, [",", ";"])) {
    const [, assigned, value = item] = item.match(/^([^="[]+?)\s*=\s*(.*)$/s) ?? [];
    if (assigned || !name) texts.set((name = assigned ?? item), assigned ? value : "");
    else texts.set(name, `${texts.get(name)},${item}`);
  }
  return Object.fromEntries([...texts].map(([name, value]) => [name, read(value, name)]));
}

// The value of a bit register stays text, so that 101 is three bits and not a hundred and one.
function scalar(text, name, form) {
  const registers = form.elements.circuit?.value.matchAll(/\binput\s+bit\s*\[.*?\]\s*([\p{L}\w]+)/gu) ?? [];
  return [...registers].some((match) => match[1] === name) ? unquote(text) : parse(text);
}

// An axis lists values and ranges, which are start:stop:points. Its words need no quotes.
function axis(text, name, form) {
  const items = split(text, [","]);
  const isOneList = items.length === 1 && /^\[.*\]$/s.test(items[0]);
  return (isOneList ? split(items[0].slice(1, -1), [","]) : items).map((item) => {
    const [start, stop, points] = item.split(":").map((part) => parse(part.trim()));
    return points === undefined || /^["[{]/.test(item) ? scalar(item, name, form) : { start, stop, points };
  });
}

const readers = {
  text: (text) => text,
  json: parse,
  list: (text) => split(text, [","]).map(unquote),
  assignments: (text, form) => assignments(text, (value, name) => scalar(value, name, form)),
  sweep: (text, form) => assignments(text, (value, name) => axis(value, name, form)),
};

// A field's data-as names its reader. One named "a.b" goes inside the argument a.
// data-argument stands in for a name that would hide a property of the form, such as "dataset".
// An empty field is left out unless it has data-always. One with data-edits is sent
// only if it was changed, and then with what it held before, under "previous".
function toolArguments(form) {
  const args = {};
  const put = (path, value) => {
    const names = path.split(".");
    const last = names.pop();
    names.reduce((object, name) => (object[name] ??= {}), args)[last] = value;
  };
  for (const field of form.elements) {
    const edits = "edits" in field.dataset;
    const read = (text) => readers[field.dataset.as ?? "text"](text, form);
    if (!field.name || field.disabled || (["checkbox", "radio"].includes(field.type) && !field.checked)) continue;
    if (edits ? field.value === field.defaultValue : field.value === "" && !("always" in field.dataset)) continue;
    put(field.dataset.argument ?? field.name, read(field.value));
    if (edits) put(`previous.${field.name}`, read(field.defaultValue));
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

// More than a request may hold, so that the server refuses a huge file without its being read whole.
const maxFileBytes = 13 << 20;

// addFiles puts the content of each chosen file, in base64, in place of its name, which becomes the default note.
export async function addFiles(form, args) {
  for (const { name, files: [file] } of form.querySelectorAll("input[type=file][name]")) {
    if (!file) continue;
    if (file.size === 0) throw new Error(`${file.name} is empty`);
    const reader = new FileReader();
    await new Promise((resolve, reject) => {
      reader.onload = resolve;
      reader.onerror = () => reject(new Error(`${file.name} cannot be read; if it has changed, choose it again`));
      reader.readAsDataURL(file.slice(0, maxFileBytes));
    });
    args[name] = reader.result.slice(reader.result.indexOf(",") + 1);
    args.notes ??= file.name;
  }
}

// previewArguments uses a sweep's first point.
export function previewArguments(form) {
  const { seed, inputs = {}, sweep = {} } = toolArguments(form);
  const asObject = (value) => (typeof value === "object" ? value : {}); // JSON is text while it is half typed
  const firsts = Object.entries(asObject(sweep)).map(([name, values]) => [name, values?.[0]?.start ?? values?.[0]]);
  return { seed, inputs: { ...asObject(inputs), ...Object.fromEntries(firsts) } };
}
