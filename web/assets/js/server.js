import { toast } from "./dom.js";

const outage = "The lab does not answer. Is qlab serve still running?";
const signedOut = "You are signed out. Reload the page to sign in.";

// request gets a URL, or posts JSON to it. A failure is thrown in words for the user, with its HTTP status.
async function request(url, { body, signal } = {}) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(url, { signal, ...(body && posting) });
    const text = await response.text();
    return { ok: response.ok, status: response.status, text };
  } catch (error) {
    throw signal?.aborted ? error : new Error(outage);
  }
}

function messageOf({ status, text }) {
  if (status === 401) return signedOut;
  try {
    return JSON.parse(text).error;
  } catch {
    return status > 501 ? outage : `The lab answered with status ${status}.`; // above 501 it is a proxy that answers
  }
}

export async function getText(url, options) {
  const response = await request(url, options);
  if (!response.ok) throw Object.assign(new Error(messageOf(response)), { status: response.status });
  return response.text;
}

export const post = async (url, body) => JSON.parse(await getText(url, { body }));

export const callTool = (name, args) => post(`/api/v1/${name}`, args);

export const isOutage = (error) => error.message === outage;

// reportTo shows an error in a form's alert, if it has one.
export function reportTo(form, error) {
  const alert = form.querySelector("[role=alert]");
  if (alert) alert.textContent = error.message;
  else toast(error.message);
}

// clearConnectionErrors is for when the lab has answered again.
export function clearConnectionErrors() {
  for (const alert of document.querySelectorAll("[role=alert], #toast")) {
    if ([outage, signedOut].includes(alert.textContent)) alert.replaceChildren();
  }
}
