// request gets a URL, or posts JSON to it. A failure is thrown in words for the user.
export async function request(url, { body, signal } = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(url, { signal, ...(body && post) });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The lab does not answer. Is qlab serve still running?");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The lab answered ${response.status} ${response.statusText}.`);
}

export const getText = async (url, options) => (await request(url, options)).text();

export const callTool = async (name, body, signal) => (await request(`/api/v1/${name}`, { body, signal })).json();
