// <form data-filters> applies itself when a filter is chosen, and always shows the
// filters in force. Dates are typed in the reader's time zone, and the URL has them as instants.
import { on } from "./dom.js";

const form = document.querySelector("form[data-filters]");
const timesOfDay = { since: "00:00:00", until: "23:59:59.999" };

function toInstant(name, text) {
  const [, date, time = timesOfDay[name]] = text.trim().match(/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?))?$/) ?? [];
  const instant = new Date(`${date}T${time}`);
  return name in timesOfDay && instant.getDate() === Number(date?.slice(-2)) ? instant.toISOString() : text;
}

// Swedish dates are written as ISO's are.
function toLocal(name, text) {
  const local = new Date(text).toLocaleString("sv");
  return [local.slice(0, 10), local].find((candidate) => toInstant(name, candidate) === text) ?? text;
}

const queryOf = (entries) => new URLSearchParams([...entries].filter(([, text]) => text).map(([name, text]) => [name, toInstant(name, text)]));

if (form) {
  const given = new URLSearchParams(location.search);
  if ([...given].some(([name, text]) => toInstant(name, text) !== text)) location.replace(`?${queryOf(given)}`);
  for (const name in timesOfDay) form.elements[name].defaultValue = toLocal(name, form.elements[name].defaultValue);
  addEventListener("pageshow", (event) => event.persisted && form.reset());
  on("change", "[data-filters] select", () => form.requestSubmit());
  on("submit", "[data-filters]", (_, event) => {
    event.preventDefault();
    location.search = queryOf(new FormData(form));
  });
}
